"""What mlviz raises, asks or warns of on purpose."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Question:
    """An assumption about a file that changes the result if it is wrong.

    >>> print(Question("tags.csv: 'art law' is read as one label.", {"Split": {"list_separator": "space"}}))
    tags.csv: 'art law' is read as one label.
      Split: list_separator='space'
    """

    text: str
    """The cause, and what was assumed."""
    choices: dict[str, dict[str, Any]]
    """Each answer, with the keywords of `mlviz.load` that give it. What was assumed, if anything, comes first."""

    def __str__(self) -> str:
        lines = (
            f"  {answer}: {', '.join(f'{name}={value!r}' for name, value in keywords.items())}"
            for answer, keywords in self.choices.items()
        )
        return "\n".join([self.text, *lines])


class QuestionWarning(UserWarning):
    """A dataset was read on an assumption. `Dataset.questions` has the same as objects."""


class DataError(ValueError):
    """Input that mlviz refuses. The message names the cause and is fit to show to the user.

    Args:
        questions: Answers that may get past the refusal.
    """

    def __init__(self, *message: object, questions: Iterable[Question] = ()) -> None:
        super().__init__(*message)
        self.questions = list(questions)


class Notice(UserWarning):
    """Something about a result that its reader should know. The command line prints it as a note."""
