"""What a language's row says. No code asks a language for its name, other than to show it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple


class Role(Enum):
    """What the walker does with a type of node."""

    FUNCTION = auto()  # has a name, and a body that folds
    CLOSURE = auto()  # has a body that folds, and takes its name from where it is bound
    PROTOTYPE = auto()  # declares a function and has no body
    TYPE = auto()  # has a body that stays
    TAGGED_TYPE = auto()  # the same, but with no body it only mentions a type: `struct point`
    SCOPE = auto()  # holds top-level code
    ALIAS = auto()  # gives a type another name
    BODY = auto()  # its parent's body, in a grammar that has no `body` field
    BINDING = auto()  # sets a name to a value
    MEMBER = auto()  # sets a field
    TARGET = auto()  # what its parent binds, in a grammar that has no `name` field
    AROUND = auto()  # may stand between a closure and what it is bound to
    LITERAL = auto()  # folds between its delimiters when large
    BARE_LITERAL = auto()  # the same, with no delimiters of its own
    BLOCK = auto()  # top-level statements, which fold when large
    MACRO = auto()  # folds when large
    ITEMS = auto()  # a macro call whose braces may hold declarations
    WRAPPED = auto()  # a list of names or types, which may go on one line
    IMPORT = auto()
    IMPORT_LIST = auto()  # an import that may go on one line
    DECORATOR = auto()
    COMMENT = auto()


class Blocks(Enum):
    BRACES = auto()
    INDENTED = auto()  # after a colon, and perhaps a docstring
    ENDED = auto()  # by the word `end`


class Trait(Enum):
    C_SYNTAX = auto()  # a preprocessor, and `struct point` as a function's return type
    BOUND_CLOSURES = auto()  # `name = function` is a usual way to define a function
    LENIENT = auto()  # its grammar takes almost any text, so a guess needs a definition too
    TRAILING_BLOCKS = auto()  # inside a body, `name(...) {` is a call and not a definition


class Parser(Enum):
    GRAMMAR = "tree-sitter"
    AST = "ast"
    HEURISTIC = "heuristic"


class Comments(NamedTuple):
    line: str = r"//[/!]?"  # a pattern for how one opens
    blocks: tuple[tuple[str, str], ...] = (
        (r"/\*(?:\*(?!/)|!)?", "*/"),
    )  # such a pattern, and the closer
    # How a doc starts. With none, any comment right above a definition is its doc.
    docs: tuple[str, ...] = ()
    directives: str = ""  # a pattern for how those open that a compiler or a bundler reads
    rest: str = r"[^\n]*"  # of a line comment

    @property
    def pattern(self) -> str:
        """For one whole comment."""
        blocks = (rf"{start}[\s\S]*?(?:{re.escape(end)}|\Z)" for start, end in self.blocks)
        return "|".join((*blocks, rf"(?:{self.line}){self.rest}"))

    def run(self, least: int) -> str:
        """A pattern for a line comment, and at least so many more below it in the same style."""
        return rf"({self.line}){self.rest}(?:\n[ \t]*\1(?![/!\[]){self.rest}){{{least},2000}}"


class Lexicon(NamedTuple):
    """For the brace heuristic, which reads windows, and whole texts where there is no grammar."""

    opaque: tuple[str, ...]  # patterns for what holds no code, besides comments and "strings"
    function_word: str = "(?!)"  # a pattern for what comes before a function's name
    type_words: str = ""  # besides class, struct, interface, enum and namespace
    control_words: str = ""  # besides if, for, while and their like


class Language(NamedTuple):
    name: str
    suffixes: str  # with spaces between them, as in every list here that is a string
    # `module:function` of each grammar; a later one is tried only when the earlier one fails.
    grammars: tuple[str, ...]
    nodes: Mapping[Role, str]  # the grammar's node types
    # Patterns, with no capturing group, for how its lines start after the indent, and how much
    # each tells, from 1 to 4. A line counts only for its heaviest sign, of any language.
    signs: Mapping[str, int]
    comments: Comments = Comments()
    blocks: Blocks = Blocks.BRACES
    traits: tuple[Trait, ...] = ()
    # A pattern that ends where a function's body starts. Such a body is not parsed unless it has
    # a match for `nesting`, which every named function inside a body must have.
    head: str = "(?!)"
    nesting: str = ""
    fallback: Parser | None = Parser.HEURISTIC
    lexicon: Lexicon = Lexicon(())
    definition: str = ""  # with no heuristic, a pattern for the lines at which a window is cut
    aliases: str = ""  # other names for `language=`
    interpreters: str = ""  # that a shebang may name
    extends: str = ""  # a language whose look it shares
    tells: tuple[str, ...] = ()  # patterns for what that language does not have

    def __hash__(self) -> int:
        return hash(self.name)
