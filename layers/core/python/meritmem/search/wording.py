"""The part of a search that needs no vector, and so can be done while the query is being embedded."""

from datetime import date

from meritmem.search.dates import expressions
from meritmem.search.keyword import Keywords
from meritmem.search.meaning import Meaning
from meritmem.search.postings import Postings
from meritmem.search.timing import asks_when, date_fit
from meritmem.search.visible import Visible


class Wording:
    """How a query's words, names and dates fit each visible memory."""

    def __init__(self, visible: Visible, words: Postings, text: str, today: date) -> None:
        self.visible = visible
        self.keywords = keywords = Keywords(visible, words, text)
        self.identifiers, self.subjects = keywords.identifiers(), keywords.subjects()
        dates = expressions(text)
        self.dates = date_fit(visible, text, today) if dates else None
        self.date_share = keywords.share_of(dates)
        self.asks_when = asks_when(text)
        self.meaning = Meaning(visible, keywords.scores)
        self.procedures = visible["procedure"].nonzero()[0]
        self.first_pass = 0.25 * keywords.scores + 0.1 * self.subjects
        """What these add to a memory's cosine when the pool is chosen."""
        if self.identifiers is not None:
            self.first_pass += self.identifiers
        if self.dates is not None:
            self.first_pass += 0.3 * self.dates
