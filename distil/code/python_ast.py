"""An outline of Python from the standard library's parser. It runs in the worker."""

from __future__ import annotations

import ast
from typing import Union

from distil.code import outline
from distil.code.outline import DATA, FUNCTION, TYPE, RawOutline, RawSymbol, Region
from distil.patterns import regex
from distil.ranges import line_starts

_Definition = Union[ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef]
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_LITERALS = (ast.List, ast.Dict, ast.Set, ast.Tuple, ast.Constant, ast.JoinedStr)
_STRING = (
    r'"""[^"\\]*(?:(?:\\[\s\S]|"(?!""))[^"\\]*)*(?:"""|\\?\Z)'
    r"|'''[^'\\]*(?:(?:\\[\s\S]|'(?!''))[^'\\]*)*(?:'''|\\?\Z)"
    r'|"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"?'
    r"|'[^'\\\n]*(?:\\[\s\S][^'\\\n]*)*'?"
)
STRING_OR_COMMENT = regex(_STRING + "|#[^\n]*")
_SIGNATURE_TOKEN = regex(_STRING + r"|#[^\n]*|[\[\](){}:]")
_DEFINITION_LINE = regex(r"\n( *)(?:@|def |async def |class )")
_REPAIR_EFFORT = 1_500_000  # characters that may be parsed again, an error at a time


def parse(text: str, detail: bool) -> tuple[RawOutline, int]:
    """The outline of an ASCII text, and how much of it could not be parsed."""
    unparsed: list[RawSymbol] = []
    source = text.replace("\f", " ")
    for _ in range(min(40, 2 + _REPAIR_EFFORT // (len(text) + 1))):
        try:
            tree = ast.parse(source)
        except SyntaxError as error:
            source = _without_error(source, error.lineno or 1, unparsed)
        except (RecursionError, MemoryError):  # most likely the longest line, such as a huge sum
            lengths = list(map(len, source.split("\n")))
            source = _without_line(source, lengths.index(max(lengths)), unparsed)
        else:
            walk = _Walk(source, detail)
            walk.module(tree)
            return (walk.symbols + unparsed, walk.regions), sum(s[1] - s[0] for s in unparsed)
    return ([], []), len(text)


def _without_error(source: str, line: int, unparsed: list[RawSymbol]) -> str:
    """Blank the stretch between the definitions on either side of an error."""
    position = sum(len(above) + 1 for above in source.split("\n")[: line - 1])
    matches = list(_DEFINITION_LINE.finditer("\n" + source))
    before = [match for match in matches if match.start() <= position]
    start, indent = (before[-1].start(), before[-1][1]) if before else (0, "")
    after = (m.start() for m in matches if m.start() > position and len(m[1]) <= len(indent))
    end = next(after, len(source))
    unparsed.append(outline.unparsed(start, end))
    # `pass` keeps the enclosing block from being empty.
    filler = f"{indent}pass".ljust(end - start - 1)[: max(0, end - start - 1)] + "\n"
    return source[:start] + filler[: end - start] + source[end:]


def _without_line(source: str, index: int, unparsed: list[RawSymbol]) -> str:
    lines = source.split("\n")
    start, line = sum(len(above) + 1 for above in lines[:index]), lines[index]
    unparsed.append(outline.unparsed(start, start + len(line)))
    lines[index] = f"{line[: len(line) - len(line.lstrip())]}pass".ljust(len(line))[: len(line)]
    return "\n".join(lines)


class _Walk:
    def __init__(self, text: str, detail: bool) -> None:
        self.text = text
        self.detail = detail
        self.symbols: list[RawSymbol] = []
        self.regions: list[Region] = []
        self._rows = [0, *line_starts(text.split("\n"))]

    def _span(self, node: ast.stmt | ast.expr | ast.arg) -> tuple[int, int]:
        end = self._rows[node.end_lineno or 0] + (node.end_col_offset or 0)
        return self._rows[node.lineno] + node.col_offset, end

    def module(self, tree: ast.Module) -> None:
        self._docstring(tree.body)
        self._statements(tree.body[bool(self.regions) :], in_function=False)
        self.regions += [
            (*match.span(), outline.COMMENT)
            for match in STRING_OR_COMMENT.finditer(self.text)
            if self.text[match.start()] == "#"
        ]

    def _docstring(self, body: list[ast.stmt]) -> int | None:
        first = body[0] if body else None
        if not (isinstance(first, ast.Expr) and isinstance(first.value, ast.Constant)):
            return None
        if not isinstance(first.value.value, str):
            return None
        start, end = self._span(first)
        self.regions.append((start, end, outline.DOCSTRING))
        return end

    def _statements(self, statements: list[ast.stmt], in_function: bool) -> None:
        for node in statements:
            if isinstance(node, _DEFINITIONS):
                self._definition(node)
            elif hasattr(node, "body") or hasattr(node, "cases"):
                self._compound(node, in_function)
            elif in_function:
                continue
            elif isinstance(node, (ast.Import, ast.ImportFrom)):
                self.regions.append((*self._span(node), outline.IMPORT))
                self.regions.append((*self._span(node), outline.WRAPPED))
            elif value := getattr(node, "value", None):
                target = getattr(node, "targets", [getattr(node, "target", None)])[0]
                self._value(value, getattr(target, "id", ""))
                if self.detail and target:
                    start, end = self._span(node)
                    self.symbols.append((start, end, end, end, DATA, getattr(target, "id", "")))
                    self.regions.append((*self._span(value), outline.VALUE))

    def _compound(self, node: ast.stmt, in_function: bool) -> None:
        start, end = self._span(node)
        loop = isinstance(node, (ast.For, ast.While, ast.With))
        if not in_function and (loop or self.text.startswith("if __name__", start)):
            body = self._header_end(start), self._span(node.body[-1])[1]  # type: ignore[attr-defined]
            if outline.is_large(self.text, *body):
                self.symbols.append((start, end, *body, DATA, ""))
                in_function = True
        for owner in (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())):
            for field in ("body", "orelse", "finalbody"):
                self._statements(getattr(owner, field, []), in_function)

    def _header_end(self, start: int) -> int:
        """Just after the colon that ends a header."""
        depth = 0
        for token in _SIGNATURE_TOKEN.finditer(self.text, start):
            if token[0] in "([{":
                depth += 1
            elif token[0] in ")]}":
                depth -= 1
            elif token[0] == ":" and not depth:
                return token.end()
        return len(self.text)

    def _definition(self, node: _Definition) -> None:
        start, end = self._span(node)
        colon = self._header_end(start)
        docstring_end = self._docstring(node.body)
        if node.decorator_list:
            first = self.text.rfind("@", 0, self._span(node.decorator_list[0])[0])
            if self.detail:
                self.regions.append((first, self.text.rfind("\n", 0, start), outline.DECORATOR))
            start = first
        kind = TYPE if isinstance(node, ast.ClassDef) else FUNCTION
        self.symbols.append((start, end, docstring_end or colon, end, kind, node.name))
        if self.detail and not isinstance(node, ast.ClassDef):
            self._details(node, colon)
        if kind == TYPE or self.text.find("def ", colon, end) >= 0:
            self._statements(node.body[bool(docstring_end) :], in_function=kind == FUNCTION)

    def _details(self, node: ast.FunctionDef | ast.AsyncFunctionDef, colon: int) -> None:
        arguments = node.args
        positional = arguments.posonlyargs + arguments.args
        defaults = dict(zip(reversed(positional), reversed(arguments.defaults)))
        defaults.update((a, d) for a, d in zip(arguments.kwonlyargs, arguments.kw_defaults) if d)
        self.regions.append((self._span(node)[0], colon, outline.WRAPPED))
        for argument in (*positional, *arguments.kwonlyargs, arguments.vararg, arguments.kwarg):
            if argument:
                start = self._span(argument)[0] + len(argument.arg)
                end = self._span(defaults.get(argument, argument))[1]
                self.regions.append((start, end, outline.DETAIL))
        if node.returns:
            arrow = self.text.rfind("->", 0, self._span(node.returns)[0])
            self.regions.append((self.text.rfind(")", 0, arrow) + 1, colon - 1, outline.DETAIL))

    def _value(self, node: ast.expr, name: str) -> None:
        start, end = self._span(node)
        if not outline.is_large(self.text, start, end):
            return
        if isinstance(node, ast.Call):
            opened = self.text.find("(", self._span(node.func)[1])
            self.symbols.append((start, end, opened + 1, end - 1, DATA, name))
        elif isinstance(node, _LITERALS):
            edge = self.text[start] + self.text[end - 1] in ("[]", "{}", "()")
            self.symbols.append((start, end, start + edge, end - edge, DATA, name))
