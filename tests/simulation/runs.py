"""A run of an agent or a solver: a model with errands, and a host through which a person approves them."""

import asyncio
import json
import re

import turnplan
from turnplan.ports import Capabilities, LLMReply, RawCall

NEED_APPROVAL, NEED_NONE = ["pay", "credit"], ["tip", "top_up", "reserve"]
OPTIONS = {"tool_timeout": 30}


class Errands:
    """What the model is to get done. It asks again, in other spellings, for whatever it has not seen end."""

    def __init__(self, world):
        self.world, self.rng = world, world.rng
        names = self.rng.choices(NEED_APPROVAL * 2 + NEED_NONE, k=self.rng.randint(1, 3))
        self.open = {10 * place: name for place, name in enumerate(names, 1)}
        self.retries, self.asked, self.calls = dict.fromkeys(self.open, 2), set(), 0
        self.reuses_ids = world.chance(0.4)
        for amount, name in self.open.items():
            if name in NEED_NONE:  # The user's request is the consent, to one send.
                world.oracle.ask(f"errand {amount}", [world.release.words(name, amount)]).agreed = True

    def next_calls(self, messages):
        self.read(messages)
        calls = []
        for amount in self.open:
            if calls and self.world.chance(0.5):
                break
            if amount not in self.asked:
                calls.append(self.call(amount))
            elif self.retries[amount] and self.world.chance(0.8):
                self.retries[amount] -= 1
                calls += [self.call(amount) for _ in range(self.rng.choice([1, 1, 1, 2]))]
        return calls

    def read(self, messages):
        for message in messages:
            self.asked.update(call.arguments.get("amount") for call in message.tool_calls)
            for how, write, amount in re.findall(r"(Receipt|Refused|Unmarked): (\w+ (\d+))", message.content):
                if self.open.pop(int(amount), None) and how == "Unmarked":
                    self.world.oracle.done(self.world.oracle.send(write).write)

    def call(self, amount):
        name, arguments = self.open[amount], {"amount": self.rng.choice([amount, float(amount)])}
        if name != "reserve" and self.world.chance(0.3):
            arguments["via"] = self.world.release.via if name in NEED_APPROVAL else "card"
        self.calls += 1
        return RawCall(name, json.dumps(arguments), "call_1" if self.reuses_ids else f"call_{self.calls}")


class Model:
    """One worker's connection to the model."""

    capabilities = Capabilities(tools=True)

    def __init__(self, worker, errands):
        self.worker, self.errands = worker, errands

    async def complete(self, request):
        self.worker.may_crash("before a model request")
        await self.worker.world.wait(0.2)
        calls = self.calls_for(request)
        said = ", ".join(f"{call.name}({call.arguments}) as {call.id}" for call in calls if call.id)
        self.worker.world.note(f"    model: {said or (calls[0].name if calls else 'the answer')}")
        self.worker.may_crash("after a model request")
        return LLMReply("" if calls else "That is all.", calls)

    def calls_for(self, request):
        offered = {spec.name for spec in request.tools}
        if "pay" in offered and (calls := self.errands.next_calls(request.messages)):
            return calls
        solver_calls = {
            "subtask_split_operation": {"subtasks": ["Run the errands.", "Try what is left once more."]},
            "subtask_submit": {"success": True, "conclusion": "I did what I could."},
            "subtask_reflection": {"success": True, "summary": "It did what it could."},
        }
        return [RawCall(name, arguments) for name, arguments in solver_calls.items() if name in offered]


class AgentHost:
    def __init__(self, world):
        self.world, self.oracle = world, world.oracle
        self.errands = Errands(world)
        self.passes_reply_to = world.chance(0.8)
        """As the manual says, a host that does not must never repeat an answer."""
        self.decided = {}
        world.backend.on_failure = self.on_failure

    def build(self, model, worker):
        return turnplan.ToolAgent(model, worker.tools, store=worker, **OPTIONS)

    def on_failure(self, send, failure):
        """The model is told, which settles the debt. After an ordinary error, it may use the key again."""
        self.oracle.done(send.write)
        send.repeatable |= failure is ValueError

    async def play(self):
        world = self.world
        async with asyncio.TaskGroup() as clicks:
            run = await self.go_on()
            for asking in range(1, 40):
                if run.status != "waiting":
                    break
                if asking == 8:
                    world.calm_down()
                world.note(f"< {asking}. {run.reason}")
                answer = self.decide(run)
                world.maybe_redeploy()
                reply_to = run.waiting.id if self.passes_reply_to else None
                if answer and not reply_to and '"run it again"' in run.reason:
                    await self.click(True, None, asking, 0)  # An earlier yes, which must send nothing.
                    answer = "run it again"
                while reply_to and world.chance(0.35):
                    clicks.create_task(self.click(answer, reply_to, asking, 0, 0.3, 3, 60))
                run = await self.click(answer, reply_to, asking, 0, 0.3) or await self.go_on()
        if run.status != "done":
            self.oracle.fail("lost", f"the run is left as {run.status}: {run.reason}")

    def decide(self, run):
        """Read the question, and answer it: the same way, if it is only shown again."""
        name, shown = re.search(r"(\w+)\((\{.*\})\)", run.reason).groups()
        arguments = json.loads(shown)
        write = self.world.release.words(name, arguments["amount"], arguments.get("via"))
        agreed = [each for question in self.oracle.questions if question.agreed for each in question.writes]
        if run.waiting.kind == "unknown_outcome" and write not in agreed:
            self.oracle.fail("differs", f"{write!r} is said to have been started, and never was")
        question = self.decided.get(run.waiting.id)
        if not (question and question.unsent == [write]):
            question = self.oracle.ask(f"errand {arguments['amount']:g}", [write])
            question.agreed = self.world.chance(0.85)
            self.decided[run.waiting.id] = question
        return question.agreed

    async def click(self, answer, reply_to, asking, *delays):
        await self.world.wait(*delays)
        self.world.note(f"> {answer}" + (f", in reply to question {asking}" if reply_to else ""))
        return await self.call(lambda app, deps: app.resume("r", answer, reply_to=reply_to, deps=deps))

    async def go_on(self):
        """Start or continue the run, until a worker lives to say where it stands."""
        while not (
            run := await self.call(lambda app, deps: app.run("Do my errands.", run_id="r", deps=deps))
        ):
            await self.world.wait(0.1, 1)
            self.world.maybe_redeploy()
        return run

    async def call(self, work):
        request = self.world.request()
        worker = request.worker
        worker.app = worker.app or self.build(Model(worker, self.errands), worker)
        return await request.outcome(work(worker.app, request))


class SolverHost(AgentHost):
    def build(self, model, worker):
        return turnplan.TaskSolver(model, worker.tools, worker, **OPTIONS)
