"""Predicting tables that are awkward in one way, each against a plain table."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

import mlviz
from benchmarks.harness import Result, processor_time, time_ratio
from mlviz.core import cache

N_TOPICS = 8


def measure() -> Iterator[Result]:
    for data in (long_texts(50), measurements(200)):
        mlviz.predict(data)  # loads the kernels
    few = _seconds(long_texts(200))
    many = _seconds(long_texts(2_000))
    yield time_ratio("Predict 2,000 texts of 1,000 words", many, "200 of them", few, most=10)

    once = _seconds(measurements(7_000))
    twice = _seconds(measurements(7_000, copies=2))
    yield time_ratio("Predict 7,000 rows that each stand twice", twice, "each row once", once, most=2)


def long_texts(n_texts: int, n_words: int = 1_000) -> mlviz.Dataset:
    """Words follow Zipf's law, and a few in each text are its topic's. Half of the texts are known."""
    random = np.random.default_rng(0)
    letters = np.array(list("eeeettaaooiinnsshrrdlcumwfgypbvk"))
    words = np.array(["".join(random.choice(letters, size)) for size in random.integers(3, 12, 30_000)], object)
    chances = 1 / np.arange(1, len(words) + 1)
    topics = np.arange(n_texts) // 2 % N_TOPICS
    ranks = random.choice(len(words), (n_texts, n_words), p=chances / chances.sum())
    ranks[:, :20] = (ranks[:, :20] + 2_000 * (1 + topics[:, None])) % len(words)
    labels = pd.Series([f"topic {topic}" for topic in topics]).mask(np.arange(n_texts) % 2 == 1)
    table = pd.DataFrame({"text": [" ".join(words[row]) for row in ranks], "label": labels})
    return mlviz.load(table, text_model="none")


def measurements(n_rows: int, copies: int = 1) -> mlviz.Dataset:
    """100 numbers that mix hidden causes with noise, and labels that follow those causes. Half are known."""
    random = np.random.default_rng(0)
    causes = random.standard_normal((n_rows, N_TOPICS))
    numbers = causes @ random.standard_normal((N_TOPICS, 100)) + random.standard_normal((n_rows, 100))
    rows = np.tile(np.arange(n_rows), copies)
    return mlviz.load(numbers[rows], causes[rows] > 0.7).revealing(random.random(len(rows)) < 0.5)


def _seconds(data: mlviz.Dataset) -> float:
    def predict_anew() -> None:
        cache.clear()
        mlviz.predict(replace(data))

    return processor_time(predict_anew, repeats=2)
