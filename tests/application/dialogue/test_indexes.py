import asyncio
import threading

from support.dialogue import bot_of
from support.search import Search
from turnplan import DialogueEngine, open_store


class Documents(dict):
    """Notes the thread of each reading."""

    def __init__(self):
        super().__init__({"a.md": "Refunds take five days."})
        self.readers = []

    def __getitem__(self, name):
        self.readers.append(threading.current_thread())
        return super().__getitem__(name)

    def items(self):
        return [(name, self[name]) for name in self]


class Letters:
    def __init__(self):
        self.batches = []

    async def embed(self, texts):
        self.batches.append(list(texts))
        return [[text.count(letter) for letter in "aefrs"] for text in texts]


async def test_first_questions_share_one_indexing_off_the_event_loop():
    documents, embedder = Documents(), Letters()
    search = Search(documents, embedder)
    assert documents.readers == []
    assert all(await asyncio.gather(*(search.best("refund days") for _ in range(5))))
    (reader,) = documents.readers
    assert reader is not threading.current_thread()
    assert sum(batch != ["refund days"] for batch in embedder.batches) == 1


async def test_a_question_that_is_given_up_does_not_stop_the_indexing_for_the_others():
    search = Search(Documents())
    first, second = (asyncio.create_task(search.best("refund days")) for _ in range(2))
    await asyncio.sleep(0)
    first.cancel()
    assert (await second).source == "a.md"


async def test_the_rules_have_the_documents_indexed_once_and_off_the_event_loop():
    source = """
        knowledge:
          help: {examples: [what are the rules on refunds], documents: a.md}
          hours: {examples: [when do you open], answer: At nine.}
    """
    documents = Documents()
    bot = bot_of(source).model_copy(update={"documents": documents})
    engine = DialogueEngine(bot, store=open_store("memory:"))
    documents.readers.clear()
    turns = await asyncio.gather(*(engine.send(name, "do refunds take five days?") for name in "abc"))
    assert all("five days" in turn.messages[0].text for turn in turns)
    assert len(documents.readers) == 2  # For the rules, and for the search.
    assert threading.current_thread() not in documents.readers
