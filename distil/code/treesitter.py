"""An outline from a tree-sitter grammar. It runs in the worker.

The walk visits declarations only, each by its `Role`, and asks a query for the functions inside a
body.
"""

from __future__ import annotations

from functools import cache
from typing import Callable

from tree_sitter import Node

from distil import worker
from distil.code import outline
from distil.code.bodies import Bodies
from distil.code.grammars import CAN_SKIP, Grammar, load_grammar
from distil.code.languages.row import Language, Role, Trait
from distil.code.leaves import Leaves, find_leaves, inside, may_nest, without
from distil.code.naming import Names
from distil.code.outline import DATA, FUNCTION, TYPE, RawOutline, RawSymbol, Region
from distil.code.signatures import details_of
from distil.patterns import regex
from distil.ranges import Range

_DELIMITERS = regex(r"""\[=*\[(?=\n)|[A-Za-z%@]{0,5}#*(?:\"\"\"|'''|[\[{(\"'`/])""")
_MAIN_GUARD = "if __name__"
_NOT_PLAIN = regex(r"[({/#\n]|=>|--|type |def |class ")
_FUNCTION_SIGN = regex(r"=>|->|\) ?\{|\{ *\n|func")
_MOST_KEYS = 40
_LONGEST_HEAD = 1000  # a longer one with an error has swallowed other definitions
_DEEPEST = 150  # what is nested further, such as a very long sum, stays as it is
_TYPES = (Role.TYPE, Role.TAGGED_TYPE)
_REMARKS = (Role.COMMENT, Role.IMPORT, Role.IMPORT_LIST)


def parse(text: str, language: Language, detail: bool) -> tuple[RawOutline, int]:
    """The outline of an ASCII text by the grammar that fits best, and how much it left unparsed."""
    leaves = find_leaves(text, language) if CAN_SKIP else Leaves([], [], [])
    walks = []
    for source in language.grammars:
        grammar = load_grammar(source, language)
        walk = _Walk(text, language, grammar, detail).run(leaves)
        if (sure := walk.confirmed(leaves)) != leaves:
            walk = _Walk(text, language, grammar, detail).run(sure)
        walks.append(walk)
        if not walk.unparsed:
            break
    best = min(walks, key=lambda walk: walk.unparsed)
    return (best.symbols, best.regions), best.unparsed


class _Walk:
    def __init__(self, text: str, language: Language, grammar: Grammar, detail: bool) -> None:
        self.text = text
        self.language = language
        self.grammar = grammar
        self.detail = detail
        self.symbols: list[RawSymbol] = []
        self.regions: list[Region] = []
        self.unparsed = 0
        self._bodies = Bodies(text, language, grammar.roles, self.regions)
        self._names = Names(text, language, grammar.roles)
        self._bound_to = ""
        self._depth = 0
        self._holders = 0  # around the node that it is at
        self._misread: list[Range] = []
        self._leaves: set[int] = set()  # where each skipped body starts

    def run(self, leaves: Leaves) -> _Walk:
        root = self.grammar.parse(*without(leaves, self.text, self.language))
        self._leaves = {start for start, _ in leaves.bodies}
        if len(worker.freed_later) < 2:
            worker.freed_later.append(root)
        self._root = root
        self._bodies.docstring(root)
        (self._error if root.is_error else self._children)(root)
        return self

    def confirmed(self, leaves: Leaves) -> Leaves:
        """Those that the parse bears out. In a function with an error, a body may be another's."""
        folds = [symbol[2:4] for symbol in self.symbols if symbol[4] != TYPE]
        doubtful = inside(leaves.bodies, self._misread)
        # After a gap inside a string, code and strings change places, so no later comment is sure.
        are_comments = all(self._ends_comment_line(start) for start, _ in leaves.comments)
        return Leaves(
            [body for body in inside(leaves.bodies, folds) if body not in doubtful],
            inside(leaves.tables, folds),
            leaves.comments if are_comments else [],
        )

    def _ends_comment_line(self, end: int) -> bool:
        """Lines inside a string, or inside a block comment, can look like line comments."""
        node = self._root.descendant_for_byte_range(end - 1, end)
        for _ in range(3):
            if node and self.grammar.roles.get(node.type) is Role.COMMENT:
                return self.text.find("\n", node.start_byte, end) < 0
            node = node and node.parent
        return False

    def _children(self, node: Node) -> None:
        visitors = _visitors(self.grammar)
        for child in node.children if node.has_error else node.named_children:
            visit = visitors.get(child.type)
            if visit and child.is_named:
                visit(self, child)
            elif child.is_error:
                self._error(child)
            elif child.is_missing:
                self.unparsed += 1
            else:
                start, end = child.byte_range
                if end - start < outline.SMALLEST_DATA and self._is_plain(start, end):
                    continue
                if self.text.startswith(_MAIN_GUARD, start):
                    self._block(child)
                elif child.named_child_count and self._depth < _DEEPEST:
                    self._depth += 1
                    self._children(child)
                    self._depth -= 1

    def _is_plain(self, start: int, end: int) -> bool:
        """Whether a short node is sure to hold no definition and no comment."""
        return not self.detail and _NOT_PLAIN.search(self.text, start, end) is None

    def _visit(self, node: Node) -> None:
        _visitors(self.grammar)[node.type](self, node)

    def _error(self, node: Node) -> None:
        """Whole definitions inside an error still fold. The pieces between them stay."""
        self.unparsed += node.end_byte - node.start_byte
        for child in node.named_children:
            known = len(self.symbols)
            role = self.grammar.roles.get(child.type)
            if role in (Role.FUNCTION, Role.SCOPE, *_TYPES, *_REMARKS):
                self._visit(child)
            elif role is None and not child.has_error:
                self._children(child)
            if len(self.symbols) > known or role in _REMARKS:
                self.unparsed -= child.end_byte - child.start_byte

    def _comment(self, node: Node) -> None:
        self.regions.append((node.start_byte, node.end_byte, outline.COMMENT))

    def _import(self, node: Node) -> None:
        self.regions.append((node.start_byte, node.end_byte, outline.IMPORT))

    def _import_list(self, node: Node) -> None:
        self._import(node)
        self._wrapped(node)

    def _wrapped(self, node: Node) -> None:
        start, end = node.byte_range
        if self.text.find("\n", start, end) >= 0:
            self.regions.append((start, end, outline.WRAPPED))

    def _decorator(self, node: Node) -> None:
        if self.detail:
            self.regions.append((node.start_byte, node.end_byte, outline.DECORATOR))

    def _function(self, node: Node, name: str | None = None, start: int | None = None) -> None:
        if name is None:
            name = self._names.of_function(node)
            if name is None:  # a macro made a class or namespace look like a function
                self._children(node)
                return
        body = self._bodies.of(node)
        body_start, body_end = self._bodies.interior(node, body)
        start = self._decorated_start(node) if start is None else start
        # A block by indentation may take in the comments and the spaces below it.
        is_open = body is not None and body.end_byte == node.end_byte and "indent" in body.type
        end = body_end if is_open else node.end_byte
        self.symbols.append((start, end, body_start, body_end, FUNCTION, name))
        if self.detail or self.text.find("\n", node.start_byte, body_start - 1) >= 0:
            self._long_header(node, body_start)
        if self.detail:
            self.regions += details_of(node, self.text)
        if body is None:
            return
        if node.has_error:
            self._keep_errors(node, body_start)
            self._misread.append((body_start + 1, body_end))
            head = body_start - node.start_byte
            self.unparsed += head if head > _LONGEST_HEAD else 0
            self._nested(body, body_start)
        elif body_start not in self._leaves and may_nest(
            self.text, body_start, body_end, self.language
        ):
            self._nested(body, body_start)

    def _decorated_start(self, node: Node) -> int:
        """A definition starts at its decorators, which some grammars make its siblings."""
        start = node.start_byte
        above = self.text.rfind("\n", 0, start)
        if above < 0 or self.text[above - 1 : above] in "\n}{;/":
            return start
        before = node.prev_named_sibling
        while before and self.grammar.roles.get(before.type) is Role.DECORATOR:
            start, before = before.start_byte, before.prev_named_sibling
        return start

    def _long_header(self, node: Node, end: int) -> None:
        """Find the comments, decorators and wrapped lists in a signature."""
        for child in node.named_children:
            if child.end_byte > end:
                break
            role = self.grammar.roles.get(child.type)
            if role in (Role.COMMENT, Role.WRAPPED, Role.DECORATOR):
                self._visit(child)
            elif self.text.find("\n", *child.byte_range) >= 0 or child.type == "modifiers":
                self._long_header(child, end)

    def _nested(self, body: Node, start: int) -> None:
        """Visit the named functions in a body, and the types that hold them."""
        done = start
        for node in self.grammar.functions_in(body):
            if node.start_byte < done:
                continue
            if self.grammar.roles[node.type] is Role.FUNCTION:
                owner = self._local_type(node, start) or node
                self._visit(owner)
                done = owner.end_byte
            elif named := self._names.of_closure(node):
                self._function(node, *named)
                done = node.end_byte

    def _local_type(self, function: Node, start: int) -> Node | None:
        node = function.parent
        for _ in range(3):
            if node is None or node.start_byte < start:
                break
            if self.grammar.roles.get(node.type) in _TYPES:
                return node
            node = node.parent
        return None

    def _keep_errors(self, function: Node, body_start: int) -> None:
        pending = [function]
        while pending:
            for child in pending.pop().children:
                if child.is_error or child.is_missing:
                    self.unparsed += max(1, child.end_byte - child.start_byte)
                    if child.end_byte > body_start:
                        start = max(body_start, child.start_byte - child.is_missing)
                        self.symbols.append(outline.unparsed(start, child.end_byte))
                elif child.has_error:
                    pending.append(child)

    def _closure(self, node: Node) -> None:
        named = self._names.of_closure(node)
        # At the top of a build script, such blocks are its keys.
        is_setting = Trait.TRAILING_BLOCKS in self.language.traits and not (self._holders or named)
        if is_setting or self._bodies.holds_accessors(node) or self._bodies.is_absent(node):
            self._children(node)
            return
        self._function(node, *(named or (self._bound_to, node.start_byte)))

    def _prototype(self, node: Node) -> None:
        if name := self._names.of(node):
            end = node.end_byte
            self.symbols.append((node.start_byte, end, end, end, FUNCTION, name))
            if self.detail:
                self.regions += details_of(node, self.text)

    def _type(self, node: Node) -> None:
        self._holder(node, self._bodies.of_type(node))

    def _tagged_type(self, node: Node) -> None:
        if node.child_by_field_name("body"):
            self._type(node)

    def _scope(self, node: Node) -> None:
        self._holder(node, (node.end_byte, node.end_byte))

    def _holder(self, node: Node, interior: Range) -> None:
        name = self._names.of(node) or self._bound_to
        self.symbols.append((self._decorated_start(node), node.end_byte, *interior, TYPE, name))
        self._children_bound_to("", node)

    def _children_bound_to(self, name: str, node: Node) -> None:
        outer, self._bound_to = self._bound_to, name
        self._holders += 1
        self._children(node)
        self._holders -= 1
        self._bound_to = outer

    def _alias(self, node: Node) -> None:
        name = self._names.of_alias(node)
        if self.detail:
            self.symbols.append((*node.byte_range, node.end_byte, node.end_byte, DATA, name))
        self._children_bound_to(name, node)

    def _member(self, node: Node) -> None:
        start, end = node.byte_range
        if end - start >= outline.SMALLEST_DATA or not self._is_plain(start, end):
            known, name = len(self.symbols), self._names.bound_by(node)
            self._children_bound_to(name or self._bound_to, node)
            if Trait.BOUND_CLOSURES not in self.language.traits:
                self._as_property(node, name, known)

    def _as_property(self, node: Node, name: str, known: int) -> None:
        """Accessors below a declaration are named by it, so it must show with them."""
        own = [
            i for i in range(known, len(self.symbols)) if self.symbols[i][4:] == (FUNCTION, name)
        ]
        if name and own and self.text.find("\n", node.start_byte, self.symbols[own[-1]][0]) >= 0:
            for index in own:
                self.symbols[index] = (*self.symbols[index][:5], "")
            end = node.end_byte
            self.symbols.append((node.start_byte, end, end, end, FUNCTION, name))

    def _binding(self, node: Node) -> None:
        known = len(self.symbols)
        self._member(node)
        if not self.detail:
            return
        name, value = self._names.bound_by(node), self._bodies.value_of(node)
        is_new = all(symbol[0] != node.start_byte for symbol in self.symbols[known:])
        if value and is_new and name.replace("$", "_").isidentifier():
            self.symbols.append((*node.byte_range, node.end_byte, node.end_byte, DATA, name))
        if value and all(symbol[4] == DATA for symbol in self.symbols[known:]):
            if self.text.startswith("require(", value.start_byte) and node.parent:
                self._import_list(node.parent)
            else:
                self.regions.append((value.start_byte, value.end_byte, outline.VALUE))

    def _bare_literal(self, node: Node) -> None:
        self._literal(node, is_bare=True)

    def _literal(self, node: Node, *, is_bare: bool = False) -> None:
        start, end = node.start_byte, node.end_byte
        known, regions = len(self.symbols), len(self.regions)
        if self._may_hold_functions(node):
            self._children(node)
            if any(symbol[4] != DATA for symbol in self.symbols[known:]):
                return
        if not outline.is_large(self.text, start, end) or node.has_error:
            return
        if self._bodies.is_docstring(start):
            return
        del self.symbols[known:], self.regions[regions:]
        # A file that is one literal would have an empty skeleton, so that literal shows its keys.
        is_the_file = end - start > len(self.text) / 2 and self.text[start] in "{(["
        # In a script, an object of long values is the module's interface, however many they are.
        most_keys = max(_MOST_KEYS, (end - start) / 120 * (node.type == "object"))
        is_keyed = self.text[start] != "[" or self.text.find("=>", start, start + 400) >= 0
        if (
            is_the_file
            and is_keyed
            and (node.named_child_count <= most_keys or self._is_exported(start))
        ):
            self._children(node)
            return
        interior = start, end
        if not is_bare:
            opener = _DELIMITERS.match(self.text, start)
            closer = node.child(node.child_count - 1) if node.child_count > 1 else None
            inner_end = closer.start_byte if closer else end - 1
            interior = opener.end() if opener else start, max(start, inner_end)
        self.symbols.append((start, end, *interior, DATA, self._bound_to))

    def _is_exported(self, start: int) -> bool:
        """A configuration module is its keys."""
        return self.text.endswith(
            ("exports = ", "export default ", "Config(", "\nreturn "), 0, start
        )

    def _may_hold_functions(self, node: Node) -> bool:
        if Role.CLOSURE not in self.language.nodes or "string" in node.type:
            return False
        start, end = node.byte_range
        has_sign = _FUNCTION_SIGN.search(self.text, start, end) is not None
        return has_sign or may_nest(self.text, start, end, self.language)

    def _block(self, node: Node) -> None:
        body = node.child_by_field_name("body") or node.child_by_field_name("consequence")
        # With an `else`, the branches often say what the module defines.
        plain = node.child_by_field_name("alternative") is None
        plain = plain and not (body and self.text[body.start_byte] == ":")  # a template's loop
        if plain and body and not body.has_error and outline.is_large(self.text, *body.byte_range):
            start, end = self._bodies.interior(node, body)
            self.symbols.append((*node.byte_range, start, end, DATA, ""))
            self._nested(body, start)
        else:
            self._children(node)

    def _macro(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        if name is None or node.has_error:
            return
        start, end = name.end_byte, node.end_byte
        if value := node.child_by_field_name("value"):
            start, end = value.byte_range
        elif (opener := name.next_sibling) and opener.type == "{":
            start, end = opener.end_byte, self.text.rfind("}", start, end)
        if not outline.is_large(self.text, start, end) and self.text.count("\n", start, end) < 2:
            start = end = node.end_byte
        label = self.text[name.start_byte : name.end_byte]
        self.symbols.append((*node.byte_range, start, end, DATA, label))

    def _items(self, node: Node) -> None:
        tokens = node.children[-1]
        start, end = tokens.start_byte + 1, tokens.end_byte - 1
        if self.text[start - 1] == "{":
            inner, unparsed = parse(self.text[start:end], self.language, self.detail)
            if not unparsed or any(symbol[4] == FUNCTION for symbol in inner[0]):
                symbols, regions = outline.shifted(inner, start)
                self.symbols += symbols
                self.regions += regions
                return
        if outline.is_large(self.text, start, end) and not may_nest(
            self.text, start, end, self.language
        ):
            self.symbols.append((*node.byte_range, start, end, DATA, self._bound_to))


@cache
def _visitors(grammar: Grammar) -> dict[str, Callable[[_Walk, Node], None]]:
    """Each role has a method of its name, but for those that only say where to look."""
    methods = {kind: f"_{role.name.lower()}" for kind, role in grammar.roles.items()}
    return {kind: getattr(_Walk, name) for kind, name in methods.items() if hasattr(_Walk, name)}
