"""What the readers share. An event is another system's, so fields that are not read here are let through."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import Annotated, Any, Protocol

from pydantic import AfterValidator, BaseModel, ConfigDict, TypeAdapter, ValidationError

from meritmem.contract.errors import ApiError, invalid
from meritmem.contract.fields import ChosenId, Time
from meritmem.domain.builds import Build
from meritmem.domain.secrets import redact

_RUN_ID: TypeAdapter[str] = TypeAdapter(ChosenId)
MAX_COMMITS = 20


class StillGeneratingError(Exception):
    """A build's test report is not ready. It will be when the event is tried again."""


def end_of_second(moment: datetime) -> datetime:
    """A time in whole seconds was cut down, and would seem earlier than a search made just before it."""
    return moment if moment.microsecond else moment + timedelta(microseconds=999_999)


def _in_range(moment: datetime) -> datetime:
    if not 2000 <= moment.year < 3000:
        raise ValueError("this year cannot be a build's")
    return moment


Moment = Annotated[Time, AfterValidator(_in_range), AfterValidator(end_of_second)]


class Shape(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Dashed(Shape):
    model_config = ConfigDict(alias_generator=lambda name: name.replace("_", "-"))


class Envelope[Detail](Shape):
    time: Moment
    detail: Detail


class AwsReader(Protocol):
    """A module that reads one AWS service, through that service's client."""

    def read(self, event: dict[str, Any]) -> Build:
        """From the event alone, which is enough to find its bindings. Raises `ValidationError`."""

    def completed(self, client: Any, build: Build) -> Build:
        """With what only the service knows, such as the commit."""

    def recent(self, client: Any, project: str, since: datetime) -> Iterator[Build]:
        """The project's builds, as `read` would have given them, at least back to `since`."""


def refusal(error: ValidationError) -> ApiError:
    """Names the first field at fault and never its value, since this goes into the log."""
    problem = error.errors(include_url=False, include_input=False)[0]
    field = redact(".".join(map(str, problem["loc"])))[:200] or "body"
    return invalid(field, problem["msg"].removeprefix("Value error, "))


def first_run_id(values: Iterable[str | None]) -> str | None:
    """A variable that is blank or could be no run's id is passed over, so that the commit can still find the run."""
    for value in values:
        try:
            return _RUN_ID.validate_python((value or "").strip())
        except ValidationError:
            continue
    return None
