"""A session as it stands, and the questions one can ask of it. `fold` is what changes it."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from deep_tui.session import events as ev
from deep_tui.session.basis import Basis, Purpose
from deep_tui.session.dialogue import Dialogue
from deep_tui.session.direction import Direction, Node
from deep_tui.session.drafts import Draft, Resources
from deep_tui.session.gathering import Gathering, Round
from deep_tui.session.operations import Brief, Question
from deep_tui.session.outcomes import Outcomes
from deep_tui.session.records import Evidence, Finding, Source, source_id
from deep_tui.session.report import Report, StopReason
from deep_tui.session.rules import SourceRules
from deep_tui.session.table import ResearchTable
from deep_tui.session.usage import Usage
from deep_tui.settings.model import NO_MODEL
from deep_tui.settings.research import Budget, CitationStyle, Limits
from deep_tui.strings import digest, one_line
from deep_tui.text.references import addresses_in, without_references

E = TypeVar("E", bound=ev.Stamped)
Status = Literal["running", "waiting", "paused"] | ev.Ending


@dataclass
class Session:
    id: str
    events: list[ev.Event] = field(default_factory=list)
    damage: str = ""
    """Why the log could be read only in part."""
    question: str = ""
    created_at: float = 0
    name: str = ""
    parent: str = ""
    run: ev.RunStarted = field(default_factory=ev.RunStarted)
    ending: ev.RunEnded | None = None
    elapsed: float = 0
    """Seconds of running up to the last event, without waits for the user."""

    dialogue: Dialogue = field(default_factory=Dialogue)
    direction: Direction = field(default_factory=Direction)
    gathering: Gathering = field(default_factory=Gathering)
    table: ResearchTable = field(default_factory=ResearchTable)
    sources: dict[str, Source] = field(default_factory=dict)
    """Every version of each, by id."""
    evidence: dict[str, Evidence] = field(default_factory=dict)
    """All that was ever found, since old reports cite what is now hidden."""
    drafts: dict[str, Draft] = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)
    outcomes: Outcomes = field(default_factory=Outcomes)

    by_type: dict[type, list[Any]] = field(default_factory=dict, compare=False, repr=False)
    _findings: dict[str, tuple[object, list[Finding]]] = field(default_factory=dict, compare=False, repr=False)
    """By topic, with all that they were worked out from."""

    def events_of(self, kind: type[E]) -> list[E]:
        return self.by_type.get(kind, [])

    @property
    def goal(self) -> str:
        return self.direction.chosen.goal or self.question

    @property
    def scope_basis(self) -> str:
        return digest(self.goal, self.dialogue.clarifications)

    @property
    def scope(self) -> ev.Scoped | None:
        """The one for the present goal and answers; until that is written, the last."""
        scopes = self.gathering.scopes
        return scopes.get(self.scope_basis) or next(reversed(scopes.values()), None)

    @property
    def brief(self) -> Brief | None:
        return self.direction.chosen.brief or (self.scope.brief if self.scope else None)

    @property
    def title(self) -> str:
        return self.name or (self.brief and self.brief.title) or one_line(self.goal, 100)

    @property
    def limits(self) -> Limits:
        chosen, research = self.direction.chosen, self.run.research
        simple = self.scope and self.scope.simple and research.depth == "standard" and not research.review
        if chosen.length:
            research = research.model_copy(update={"length": chosen.length})
        return research.limits(chosen.depth or ("quick" if simple else None))

    @property
    def model(self) -> str:
        return self.direction.chosen.model or self.run.model

    @property
    def uses_model(self) -> bool:
        return self.model != NO_MODEL

    @property
    def budget(self) -> Budget:
        return self.direction.chosen.budget or self.run.budget

    @property
    def resources(self) -> Resources:
        return Resources(self.model, self.budget, self.outcomes.resumes)

    @property
    def language(self) -> str:
        return (
            self.direction.chosen.language or self.run.research.language or (self.brief.language if self.brief else "")
        )

    @property
    def since(self) -> str:
        chosen = self.direction.chosen.since
        return chosen if chosen is not None else self.brief.since if self.brief else ""

    @property
    def citation_style(self) -> CitationStyle:
        return self.direction.chosen.citation_style or self.run.research.citation_style

    @property
    def reaches_the_web(self) -> bool:
        """Research in the user's own documents follows none of their links."""
        return not {"docs", "library"}.issuperset(self.run.providers)

    @property
    def sources_only(self) -> bool:
        chosen = self.run.research.sources_only
        return not self.reaches_the_web if chosen is None else chosen

    @property
    def trusted_domains(self) -> list[str]:
        return [*self.run.trusted_domains, *(name for name, rule in self.direction.domains.items() if rule == "trust")]

    @property
    def open_questions(self) -> list[Question]:
        waits, dialogue = self.run.interactive and not self.direction.cut, self.dialogue
        unanswered = (question for question in dialogue.questions.values() if question.id not in dialogue.answers)
        return [question for question in unanswered if self._matters(question)] if waits else []

    @property
    def awaits_clarification(self) -> bool:
        """That holds the whole run, where a consent holds only the step that needs it."""
        return any(question.kind == "clarify" for question in self.open_questions)

    def _matters(self, question: Question) -> bool:
        sought = self.dialogue.consents.get(question.id)
        return not sought or self.direction.is_live(sought.topic_id) or question.id == self.restart_id

    @property
    def added_topics(self) -> list[str]:
        """What the user wants a hosted job to cover too. Their files are not named to it."""
        added = (node for node in self.direction.walk() if node.id != ev.HOSTED and node.by_user)
        public = (node for node in added if not any(link.startswith("file:") for link in node.links))
        return [" ".join([node.intent or node.title, *node.links]) for node in public]

    @property
    def job_basis(self) -> str:
        wishes = [constraint.text for constraint in self.direction.constraints], self.language, self.since
        return digest(self.goal, self.brief and self.brief.text, wishes, self.added_topics)

    @property
    def restart_id(self) -> str:
        """The id of the question whether to restart the hosted job, if the brief has changed since it started."""
        job = self.gathering.job
        if job is None or job.status in ("failed", "cancelled") or job.started.basis == self.job_basis:
            return ""
        return digest(job.key, self.job_basis)

    @property
    def held(self) -> bool:
        """Whether searching must wait for the user's review of the plan."""
        wanted = self.run.interactive and (self.run.research.hold_plan or self.table.request is not None)
        begun = self.gathering.rounds or self.table.passes
        return wanted and not (self.direction.released or self.direction.cut or begun)

    @property
    def status(self) -> Status:
        if self.ending:
            return self.ending.status
        if self.direction.paused:
            return "paused"
        return "waiting" if self.open_questions or self._holds_a_plan else "running"

    @property
    def _holds_a_plan(self) -> bool:
        return self.held and bool(self.gathering.planned or self.table.laid_out)

    @property
    def awaits_approval(self) -> bool:
        """Whether its next step is the user's approval of the plan, even if it has been closed meanwhile."""
        return self._holds_a_plan and self.status in ("waiting", "interrupted") and not self.open_questions

    @property
    def cut(self) -> Literal["wrap", "stop"] | None:
        """After "wrap" nothing more is researched; after "stop" nothing more is paid for either."""
        if self.direction.cut == "stop" or self.reached("time"):
            return "stop"
        return "wrap" if self.direction.cut or self.reached("research_time") else None

    @property
    def why_cut_short(self) -> StopReason | None:
        if self.direction.cut:
            return StopReason.STOPPED_BY_USER
        return StopReason.BUDGET_REACHED if self.reached() else None

    @property
    def reports(self) -> list[Report]:
        return [event.report for event in self.events_of(ev.ReportPublished)]

    @property
    def report(self) -> Report | None:
        """The latest version, unless all that it rests on has since been removed."""
        published = self.events_of(ev.ReportPublished)
        emptied = self.ending and self.ending.status == "no_evidence"
        return published[-1].report if published and not emptied else None

    def reached(self, what: str | None = None) -> bool:
        """Whether the present budget has run short, of one thing or of any."""
        marks = self.events_of(ev.BudgetReached)
        return any(mark.budget == self.budget and what in (None, mark.what) for mark in marks)

    @property
    def first_look(self) -> Node:
        """The topic, outside the plan, that searches the question itself and reads what it names."""
        links = list(addresses_in(self.question))
        queries = [without_references(self.question, self.question) if links else self.question]
        return Node("first-look", "First look", intent=self.question, queries=queries, links=links, role="first_look")

    @property
    def chase(self) -> Node:
        """The topic, outside the plan, that looks for sources for what the writer could not cite."""
        return Node("chase", "Finding missing sources", role="chase")

    def node(self, node_id: str) -> Node | None:
        """None for one that an undo took away."""
        outside = (self.first_look, self.chase) if node_id not in self.direction.nodes else ()
        return self.direction.nodes.get(node_id) or next((node for node in outside if node.id == node_id), None)

    def chapter_of(self, node_id: str) -> str:
        lineage = self.direction.lineage(node_id)
        return lineage[-1].id if lineage else node_id

    def topics(self, top: str | None = None) -> list[Node]:
        """The nodes under `top`, itself included, that are researched rather than only group others."""
        if top is not None and top not in self.direction.nodes:
            return list(filter(None, [self.node(top)]))
        nodes = self.direction.walk(top)
        return [node for node in nodes if node.queries or node.links or not node.children or self.rounds_of(node.id)]

    def constraints(self, node_id: str | None = None) -> tuple[str, ...]:
        """Those for the whole run, and those for anything above or below this node."""
        related = (
            [*self.direction.lineage(node_id), *self.direction.walk(node_id)] if node_id in self.direction.nodes else []
        )
        scopes = {None, *(node.id for node in related)}
        return tuple(constraint.text for constraint in self.direction.constraints if constraint.scope in scopes)

    def rounds_of(self, topic_id: str) -> list[Round]:
        rounds, start = self.gathering.topic_rounds.get(topic_id, []), self.gathering.restarted_at
        return [each for each in rounds if each.position >= start and each.opened.cause not in self.dialogue.undone]

    def source_of(self, evidence_id: str) -> Source:
        """The version that it was taken from."""
        return self.sources[self.evidence[evidence_id].source_id]

    def source_at(self, url: str) -> Source | None:
        """Its latest version, if it has been read."""
        read = self.gathering.last_read.get(url)
        return self.sources[read.source_id] if read else None

    def latest_sources(self, *, with_snippets: bool = False) -> list[Source]:
        latest = (self.sources[read.source_id] for read in self.gathering.last_read.values())
        return [source for source in latest if with_snippets or not source.snippet_only]

    def version_id(self, url: str, text_hash: str) -> str:
        """A text that was read at this address before keeps its id."""
        earlier = self.sources.values() if url in self.gathering.last_read else ()
        same = (source.id for source in earlier if (source.url, source.text_hash) == (url, text_hash))
        return next(same, source_id(url, text_hash))

    @property
    def rules(self) -> SourceRules:
        direction, run = self.direction, self.run
        rejected = (self.evidence.get(key) for key, rule in direction.quotes.items() if rule == "reject")
        quotes = frozenset(item.quote for item in rejected if item)
        domains, gathering = tuple(direction.domains.items()), self.gathering
        return SourceRules(
            domains, run.allowed_domains, run.blocked_domains, self.since, quotes, gathering.outdated, gathering.gone
        )

    def allows_url(self, url: str) -> bool:
        return self.rules.allows_url(url)

    def allows_source(self, source: Source) -> bool:
        return self.rules.allows_source(source, self.evidence, self.sources)

    def is_usable(self, evidence_id: str) -> bool:
        """Whether it has survived the user's bans and rejections, and changes to its source."""
        return self._is_usable(evidence_id, self.rules)

    def _is_usable(self, evidence_id: str, rules: SourceRules) -> bool:
        item = self.evidence.get(evidence_id)
        if item is None or not rules.allows_words(item):
            return False
        return rules.allows_source(self.sources[item.source_id], self.evidence, self.sources)

    def findings(self, top: str | None = None, *, alone: bool = False) -> list[Finding]:
        """What is usable under a node, or in the whole plan: topic by topic, best first, each piece once.

        `alone` leaves out the topics below the node.
        """
        unique: dict[str, Finding] = {}
        rules = self.rules
        for topic_id in [top] if top and alone else [topic.id for topic in self.topics(top)]:
            for finding in self._own_findings(topic_id, rules):
                unique.setdefault(finding.evidence_id, finding)
        return list(unique.values())

    def first_findings(self) -> list[Finding]:
        return self.findings(self.first_look.id)

    def _own_findings(self, topic_id: str, rules: SourceRules) -> list[Finding]:
        if self.goal != self.question and topic_id == self.first_look.id:
            return []
        rounds = self.rounds_of(topic_id)
        results = (self.gathering.tool_results.get(turn.call_id) for each in rounds for turn in each.turns)
        computed = [result.evidence.id for result in results if result and result.evidence]
        found = [each.found for each in rounds if each.found]
        refreshed = self.gathering.refreshed_findings(topic_id)
        known = self._findings.get(topic_id)
        if known is None or known[0] != (rules, found, computed, refreshed):
            findings = [*(finding for event in found for finding in event.findings), *refreshed]
            findings += [Finding(evidence_id=key, score=1) for key in computed]
            known = self._findings[topic_id] = (rules, found, computed, refreshed), self._merged(findings, rules)
        return known[1]

    def _merged(self, findings: list[Finding], rules: SourceRules) -> list[Finding]:
        """A later round repeats a finding to add copies to it. When it is removed, a copy takes its place."""
        merged: dict[str, Finding] = {}
        for finding in findings:
            earlier = merged.get(finding.evidence_id, finding)
            copies = dict.fromkeys([*earlier.copies, *finding.copies])
            merged[finding.evidence_id] = earlier.model_copy(update={"copies": list(copies)})
        usable = []
        for finding in sorted(merged.values(), key=lambda finding: -finding.score):
            if keys := [key for key in finding.with_copies if self._is_usable(key, rules)]:
                usable.append(finding.model_copy(update={"evidence_id": keys[0], "copies": keys[1:]}))
        return usable

    def standing_evidence(self) -> list[Evidence]:
        """All the evidence that the user has not removed: what the topics found, and what the writing cites."""
        keys = [key for finding in (*self.findings(), *self.first_findings()) for key in finding.with_copies]
        others: list[ev.Citing] = [*self.table.fills(), *self.dialogue.replies.values()]
        cited = [item.id for other in others for item in other.evidence]
        cited += self.report.citation_numbers() if self.report else ()
        latest, undone = next(reversed(self.drafts.values()), None), self.dialogue.undone
        if latest and not self.ending and undone.isdisjoint(latest.steers):
            cited += latest.cited()
        rules, items = self.rules, [self.evidence[key] for key in dict.fromkeys(cited) if key in self.evidence]
        sources = (self.sources[key] for key in {item.source_id for item in items})  # a table has many quotes of each
        allowed = {source.id for source in sources if rules.allows_source(source, self.evidence, self.sources)}
        keys += [item.id for item in items if item.source_id in allowed and rules.allows_words(item)]
        return [self.evidence[key] for key in dict.fromkeys(keys)]

    @property
    def purpose(self) -> Purpose:
        brief = self.brief.text if self.brief else ""
        return Purpose(goal=self.goal, brief=brief, language=self.language, length=self.limits.length)

    @property
    def basis(self) -> Basis:
        """What a draft written now would be written for."""
        direction = self.direction
        return Basis(
            purpose=self.purpose,
            constraints=direction.constraints,
            chapters=[chapter.id for chapter in direction.children(None) if self.findings(chapter.id)],
            titles={node.id: node.title for node in direction.walk()},
            findings=[key for finding in self.findings() for key in finding.with_copies],
            pinned=[key for key, rule in direction.quotes.items() if rule == "pin" and self.is_usable(key)],
            steers=self.dialogue.changes_of_course,
        )
