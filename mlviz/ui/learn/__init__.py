"""The Learn page's lessons, one to a file."""

from mlviz.ui.learn import attributes, bridge, causes, evaluation, homophily, link_types, neighbors, relaxation, votes

LESSONS = [
    each.LESSON
    for each in (homophily, votes, relaxation, causes, bridge, neighbors, evaluation, attributes, link_types)
]
