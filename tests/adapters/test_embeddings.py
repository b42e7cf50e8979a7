import pytest

pytest.importorskip("onnxruntime")

from turnplan import SetupError
from turnplan.adapters.embeddings import OnnxEmbedder
from turnplan.application.dialogue.indexes import ExampleMatcher, KnowledgeSearch

EXAMPLES = {
    "refund": ["I want a refund", "return this item"],
    "track": ["where is my order", "track my parcel"],
}


@pytest.fixture(scope="module")
def embedder():
    return OnnxEmbedder("Xenova/all-MiniLM-L6-v2")


async def test_a_real_model_matches_by_meaning(embedder):
    matcher = ExampleMatcher(EXAMPLES, embedder)
    match = await matcher.match("give me my money back")
    assert (match.ranked[0], match.sure) == ("refund", True)
    assert not (await matcher.match("who painted the ceiling of that chapel \ud800")).sure


async def test_a_real_model_finds_a_passage_by_meaning(embedder):
    documents = {"rules.md": "# Refunds\nRefunds take five days.\n# Shipping\nParcels leave within a day."}
    question = "how soon do I get my money back"
    assert await KnowledgeSearch(documents).best(question) is None
    assert (await KnowledgeSearch(documents, embedder).best(question)).heading == "Refunds"


async def test_while_the_embedder_is_down_words_still_match():
    class Down:
        async def embed(self, texts):
            raise ConnectionError

    assert (await ExampleMatcher(EXAMPLES, Down()).match("track my parcel")).sure
    assert await KnowledgeSearch({"a.md": "Refunds take five days."}, Down()).best("refund days")


def test_a_folder_without_a_model_says_what_it_needs(tmp_path):
    with pytest.raises(SetupError, match=r"needs tokenizer\.json"):
        OnnxEmbedder(tmp_path)
