import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def shared_data():
    """The folder of real data that GIBBSVEC_DATA names."""
    folder = os.environ.get("GIBBSVEC_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("GIBBSVEC_DATA does not name a folder of real data")
    return Path(folder)


@pytest.fixture
def run_cli():
    """Run the command line in a new process, as a user would."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "gibbsvec", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", **options)

    return run


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep the tests out of the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GIBBSVEC_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


TOPICS = (
    ("river", "lake", "stream", "shore", "boat", "fish", "reed", "bridge"),
    ("violin", "piano", "flute", "drum", "song", "choir", "chord", "tune"),
    ("bread", "butter", "cheese", "soup", "oven", "flour", "salt", "onion"),
)


@pytest.fixture(scope="session")
def topics():
    return TOPICS


@pytest.fixture(scope="session")
def topic_sentences():
    """Sentences that each keep to one of `topics`, between function words."""
    choose = random.Random(0).choice
    return [
        " ".join(f"{choose(('the', 'a', 'and', 'of'))} {choose(topic)}" for _ in range(4))
        for topic in TOPICS * 400
    ]


@pytest.fixture
def topic_file(tmp_path, topic_sentences):
    path = tmp_path / "topics.txt"
    path.write_text("\n".join(topic_sentences), encoding="utf-8")
    return path
