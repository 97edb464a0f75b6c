"""Fitting results into a prompt's budget."""

from meritmem.domain.context_block import context_block, context_line, estimate_tokens
from meritmem.domain.memory import Memory


def fitting(ranked: list[Memory], token_budget: int | None) -> list[Memory]:
    """The memories that fit whole, best first. One that is too long makes way for the next."""
    if token_budget is None:
        return ranked
    kept, spent = [], estimate_tokens(context_block([""]))
    for memory in ranked:
        cost = estimate_tokens(context_line(memory) + "\n")
        if spent + cost <= token_budget:
            kept.append(memory)
            spent += cost
    return kept


def context_of(memories: list[Memory]) -> str:
    return context_block([*map(context_line, memories)])
