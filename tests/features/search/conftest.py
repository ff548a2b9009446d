import pytest


@pytest.fixture
def office(user):
    """Ten skills of the usual kinds."""
    for name, description in {
        "pdf": "Merge, split and fill in PDF documents.",
        "pptx": "Create and edit slide presentations.",
        "xlsx": "Spreadsheets with formulas and charts.",
        "release-notes": "Summarise the commits since the last tag for users.",
        "kubernetes": "Debug pods, deployments and ingress on a cluster.",
        "weather": "Forecasts for any city.",
        "translate": "Translate text between languages.",
        "postgres-tuning": "Find slow queries and missing indexes in PostgreSQL.",
        "images": "Resize, crop and convert pictures.",
        "review": "Look over a pull request for bugs.",
    }.items():
        user.skill(name, description)


@pytest.fixture
def found(ask):
    return lambda query, **keys: [row["name"] for row in ask("/v1/search", query=query, **keys)["results"]]
