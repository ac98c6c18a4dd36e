"""Where a run is heading: its plan, rules and choices, replayed from the edits that were not undone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from deep_tui.session.operations import (
    AddNode,
    Adjust,
    Constrain,
    Control,
    Deepen,
    DropNode,
    MoveNode,
    Operation,
    RenameNode,
    Replan,
    RuleOnDomain,
    RuleOnQuote,
    steers_the_research,
)
from deep_tui.session.table_records import AddColumns, AddRows, DeepenCells


@dataclass(frozen=True)
class Edit:
    operations: list[Operation]
    cause: str = ""
    """The steer behind it, if any."""
    by_user: bool = False


@dataclass
class Node:
    """A chapter or a topic."""

    id: str
    title: str
    parent: str | None = None
    intent: str = ""
    queries: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    scholarly: bool = False
    tools: bool = False
    children: list[str] = field(default_factory=list)
    by_user: bool = False
    """The user added or edited it, so no planner may remove it."""
    renamed: bool = False
    dropped: Literal["user", "planner"] | None = None
    deepened_by: list[str] = field(default_factory=list)
    """The steers that each asked for one more round."""
    role: Literal["planned", "first_look", "chase"] = "planned"

    @property
    def deepened(self) -> int:
        return len(self.deepened_by)


@dataclass
class Direction:
    nodes: dict[str, Node] = field(default_factory=dict)
    chapter_ids: list[str] = field(default_factory=list)
    domains: dict[str, str] = field(default_factory=dict)
    """Rules by domain, oldest first."""
    quotes: dict[str, str] = field(default_factory=dict)
    constraints: list[Constrain] = field(default_factory=list)
    chosen: Adjust = field(default_factory=Adjust)
    replanned_by: str = ""
    """The latest steer that asked for a new plan."""
    paused: bool = False
    released: bool = False
    """The user has approved a plan that was held for review."""
    cut: Literal["wrap", "stop"] | None = None

    @classmethod
    def replay(cls, edits: Iterable[Edit]) -> "Direction":
        direction = cls()
        for edit in edits:
            direction.apply(edit)
        return direction

    @property
    def dropped_by_user(self) -> list[Node]:
        return [node for node in self.nodes.values() if node.dropped == "user"]

    def siblings(self, parent: str | None) -> list[str]:
        return self.chapter_ids if parent is None else self.nodes[parent].children

    def children(self, parent: str | None) -> list[Node]:
        """Those not dropped. With None, the chapters."""
        return [self.nodes[key] for key in self.siblings(parent) if not self.nodes[key].dropped]

    def walk(self, top: str | None = None) -> Iterator[Node]:
        """A node and all under it, or the whole plan, without what was dropped."""
        if top is not None:
            yield self.nodes[top]
        for child in self.children(top):
            yield from self.walk(child.id)

    def lineage(self, node_id: str | None) -> list[Node]:
        """A node, then those above it."""
        node = self.nodes.get(node_id or "")
        return [node, *self.lineage(node.parent)] if node else []

    def is_live(self, node_id: str) -> bool:
        return node_id in self.nodes and not any(node.dropped for node in self.lineage(node_id))

    def apply(self, edit: Edit) -> None:
        for operation in filter(steers_the_research, edit.operations):
            if edit.by_user and self.cut:
                # Asking for more research lifts a cut; any other steer lets the writers work again.
                more = isinstance(operation, AddNode | Deepen | Replan | AddRows | AddColumns | DeepenCells)
                self.cut = None if more else "wrap"
            if isinstance(operation, AddNode | DropNode | RenameNode | MoveNode | Deepen):
                self._edit_plan(operation, edit)
            else:
                self._edit_rules(operation, edit)

    def _edit_plan(self, operation: AddNode | DropNode | RenameNode | MoveNode | Deepen, edit: Edit) -> None:
        # An operation on a node that an undo took away has nothing to act on.
        if isinstance(operation, AddNode | MoveNode) and operation.parent not in (None, *self.nodes):
            return
        node = self.nodes.get(operation.id or "")
        match operation:
            case AddNode() if node is None:
                node = self.nodes[operation.id] = Node(**operation.model_dump(exclude={"op"}))
                self.siblings(node.parent).append(node.id)
            case Deepen() if node or operation.id is None:
                for deepened in self.walk(operation.id):
                    deepened.deepened_by.append(edit.cause)
            case DropNode() if node:
                node.dropped = "user" if edit.by_user else "planner"
            case RenameNode() if node:
                node.title, node.renamed = operation.title, True
            case MoveNode() if node and node not in self.lineage(operation.parent):
                self.siblings(node.parent).remove(node.id)
                node.parent = operation.parent
                self.siblings(node.parent).insert(operation.position, node.id)
        if node and edit.by_user:
            node.by_user = True

    def _edit_rules(self, operation: Operation, edit: Edit) -> None:
        match operation:
            case RuleOnDomain():
                self.domains.pop(operation.domain, None)
                self.domains[operation.domain] = operation.rule
            case RuleOnQuote():
                self.quotes[operation.evidence_id] = operation.rule
            case Constrain():
                outdated = {operation.text, *operation.replaces}
                others = [c for c in self.constraints if c.text not in outdated or c.scope != operation.scope]
                self.constraints = [*others, operation]
            case Adjust():
                given = {name: value for name, value in operation if value is not None}
                self.chosen = self.chosen.model_copy(update={"brief": None, **given} if operation.goal else given)
            case Replan():
                self.replanned_by = edit.cause
            case Control(action="pause"):
                self.paused = True
            case Control(action="resume"):
                self.paused, self.cut = False, None
                self.released |= edit.by_user
            case Control(action="wrap" | "stop" as cut):
                self.paused, self.cut = False, cut
