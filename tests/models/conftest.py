import io

import numpy as np
import pandas as pd
import pytest

import mlviz

WORDS = {
    "billing": ["invoice", "refund", "charged", "payment", "card"],
    "shipping": ["parcel", "courier", "delivery", "address", "late"],
    "account": ["password", "login", "locked", "email", "profile"],
}


@pytest.fixture(scope="session")
def tickets():
    """Rows with a column of every type. The text, the amount and the channel say something about the team."""
    random = np.random.default_rng(0)
    teams = random.choice(list(WORDS), 260)
    filler = ["please", "help", "again", "today", "my", "the", "with", "is"]
    texts = [
        " ".join(random.permutation([*random.choice(WORDS[team], 2), *random.choice(filler, 5)])) for team in teams
    ]
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 360, 260), "D")
    return pd.DataFrame(
        {
            "id": [f"t{number}" for number in range(260)],
            "text": texts,
            "amount": (random.normal(50, 10, 260) + 20 * (teams == "billing")).round(2),
            "channel": np.where(teams == "account", "web", random.choice(["web", "mail", "phone"], 260)),
            "products": random.choice(["big box|pen", "big box", "pen|ink", "ink"], 260),
            "sent": days.strftime("%m/%d/%Y"),
            "team": teams,
        }
    )


@pytest.fixture(scope="session")
def as_file():
    def file(frame, **options):
        return mlviz.io.Upload("rows.csv", frame.to_csv(index=False, **options).encode())

    return file


@pytest.fixture(scope="session")
def old_tickets(tickets, as_file):
    return mlviz.load(as_file(tickets[:200]), label_columns="team")


@pytest.fixture(scope="session")
def new_tickets(tickets):
    return tickets[200:].drop(columns="team")


@pytest.fixture(scope="session")
def ticket_model(old_tickets):
    return mlviz.fit(old_tickets)


@pytest.fixture(scope="session")
def reloaded():
    def through_a_file(model):
        return mlviz.Model.load(io.BytesIO(model.to_bytes()))

    return through_a_file
