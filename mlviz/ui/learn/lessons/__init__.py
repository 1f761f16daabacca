"""The built-in lessons, one to a file. Links name a lesson by its number, so new ones go at the end."""

from mlviz.ui.learn.lessons import (
    attributes,
    bridge,
    causes,
    evaluation,
    homophily,
    link_types,
    messages,
    neighbors,
    relaxation,
    training,
    unlike,
    votes,
)

LESSONS = [
    homophily.LESSON,
    votes.LESSON,
    relaxation.LESSON,
    causes.LESSON,
    bridge.LESSON,
    neighbors.LESSON,
    evaluation.LESSON,
    attributes.LESSON,
    link_types.LESSON,
    unlike.LESSON,
    messages.LESSON,
    training.LESSON,
]
