"""One row of data for each language."""

from __future__ import annotations

from typing import NamedTuple

from distil.errors import UsageError
from distil.words import file_name


class Language(NamedTuple):
    name: str
    suffixes: str
    # `module:function` of each grammar; a later one is tried only when the earlier one fails.
    grammars: tuple[str, ...] = ()
    # Node types by what the walker does with them; `treesitter.py` explains each role.
    nodes: tuple[tuple[str, str], ...] = ()
    # A body with none of these words holds no named function, and is not searched.
    nesting_words: tuple[str, ...] = ()
    # How a doc comment starts. With none, any comment right above a definition is its doc.
    doc_starts: tuple[str, ...] = ()
    braces: bool = True


_SCRIPT_NODES = (
    (
        "function",
        "function_declaration generator_function_declaration method_definition function_signature"
        " method_signature abstract_method_signature",
    ),
    ("closure", "arrow_function function_expression generator_function"),
    (
        "type",
        "class_declaration class abstract_class_declaration interface_declaration enum_declaration"
        " internal_module",
    ),
    ("binding", "variable_declarator assignment_expression type_alias_declaration"),
    ("member", "pair field_definition public_field_definition"),
    ("literal", "array object string template_string jsx_element arguments"),
    ("block", "for_statement for_in_statement while_statement switch_statement if_statement"),
    ("wrapped", "type_parameters type_arguments export_clause union_type conditional_type"),
    ("import", "import_statement"),
    ("decorator", "decorator"),
    ("comment", "comment"),
)
_C_NODES = (
    ("function", "function_definition"),
    ("closure", "lambda_expression"),
    ("type", "struct_specifier union_specifier enum_specifier class_specifier"),
    ("scope", "namespace_definition"),
    ("prototype", "function_declarator"),
    ("binding", "init_declarator"),
    ("literal", "initializer_list string_literal concatenated_string raw_string_literal"),
    ("macro", "preproc_function_def preproc_def"),
    ("import", "preproc_include using_declaration"),
    ("comment", "comment"),
)
_TSX = "tree_sitter_typescript:language_tsx"
_TYPESCRIPT = "tree_sitter_typescript:language_typescript"

_ROWS = (
    Language(
        "python",
        ".py .pyi .pyw",
        ("tree_sitter_python:language",),
        (
            ("function", "function_definition"),
            ("type", "class_definition"),
            ("binding", "assignment"),
            ("literal", "list dictionary set tuple string concatenated_string argument_list"),
            ("block", "for_statement while_statement with_statement"),
            ("import", "import_statement import_from_statement future_import_statement"),
            ("decorator", "decorator"),
            ("comment", "comment"),
        ),
        nesting_words=("def ", "def\t"),
        doc_starts=("#:",),
        braces=False,
    ),
    Language(
        "javascript",
        ".js .jsx .mjs .cjs .flow",
        ("tree_sitter_javascript:language", _TSX),
        _SCRIPT_NODES,
        nesting_words=("{", "=>"),
        doc_starts=("/**",),
    ),
    Language(
        "typescript",
        ".ts .tsx .mts .cts",
        (_TYPESCRIPT, _TSX),
        _SCRIPT_NODES,
        nesting_words=("{", "=>"),
        doc_starts=("/**",),
    ),
    Language(
        "go",
        ".go",
        ("tree_sitter_go:language",),
        (
            ("function", "function_declaration method_declaration method_elem"),
            ("closure", "func_literal"),
            ("type", "type_spec"),
            ("binding", "var_spec const_spec"),
            ("literal", "literal_value raw_string_literal interpreted_string_literal"),
            ("import", "import_declaration"),
            ("comment", "comment"),
        ),
        nesting_words=('.Run("', 'It("', 'Describe("'),
    ),
    Language(
        "rust",
        ".rs",
        ("tree_sitter_rust:language",),
        (
            ("function", "function_item function_signature_item"),
            ("closure", "closure_expression"),
            ("type", "struct_item enum_item union_item trait_item impl_item"),
            ("scope", "mod_item"),
            ("binding", "const_item static_item"),
            ("literal", "array_expression string_literal raw_string_literal"),
            ("macro", "macro_definition"),
            ("items", "macro_invocation"),
            ("import", "use_declaration extern_crate_declaration"),
            ("decorator", "attribute_item inner_attribute_item"),
            ("wrapped", "where_clause type_parameters"),
            ("comment", "line_comment block_comment"),
        ),
        nesting_words=("fn ",),
        doc_starts=("///", "//!", "/**", "/*!"),
    ),
    Language(
        "java",
        ".java",
        ("tree_sitter_java:language",),
        (
            (
                "function",
                "method_declaration constructor_declaration compact_constructor_declaration",
            ),
            ("closure", "lambda_expression"),
            (
                "type",
                "class_declaration interface_declaration enum_declaration record_declaration"
                " annotation_type_declaration",
            ),
            ("binding", "variable_declarator"),
            ("literal", "array_initializer string_literal"),
            ("block", "static_initializer"),
            ("import", "import_declaration"),
            ("decorator", "annotation marker_annotation"),
            ("comment", "line_comment block_comment"),
        ),
        nesting_words=("new ", "class ", "record ", "interface ", "enum "),
        doc_starts=("/**",),
    ),
    Language("c", ".c .h", ("tree_sitter_c:language",), _C_NODES),
    Language(
        "cpp",
        ".cc .cpp .cxx .c++ .hh .hpp .hxx .ipp .cu .cuh",
        ("tree_sitter_cpp:language",),
        _C_NODES,
        nesting_words=("struct ", "class "),
    ),
    Language(
        "ruby",
        ".rb .rake .gemspec .ru",
        ("tree_sitter_ruby:language",),
        (
            ("function", "method singleton_method"),
            ("closure", "do_block block"),
            ("type", "class singleton_class"),
            ("scope", "module"),
            ("binding", "assignment"),
            ("literal", "array hash string string_array symbol_array heredoc_body regex"),
            ("comment", "comment"),
        ),
        nesting_words=("def ", '" do', "' do", '" {', "' {"),
        braces=False,
    ),
    Language("csharp", ".cs", doc_starts=("///", "/**")),
    Language("kotlin", ".kt .kts", doc_starts=("/**",)),
    Language("swift", ".swift", doc_starts=("///", "/**")),
    Language("php", ".php", doc_starts=("/**",)),
)
LANGUAGES = {row.name: row for row in _ROWS}
_BY_SUFFIX = {suffix: row for row in _ROWS for suffix in row.suffixes.split()}
_ALIASES = {"c#": "csharp", "golang": "go"}


def suffix_of(path: str | None) -> str:
    name = file_name(path)
    return name[name.rindex(".") :].lower() if "." in name else ""


def language_of_path(path: str | None) -> Language | None:
    return _BY_SUFFIX.get(suffix_of(path))


def language_named(name: str) -> Language:
    """A language by its name or by one of its file suffixes, in any letter case."""
    key = name.lower()
    row = LANGUAGES.get(_ALIASES.get(key, key)) or _BY_SUFFIX.get("." + key.lstrip("."))
    if row is None:
        raise UsageError(f"unknown language {name!r}: choose from {', '.join(LANGUAGES)}")
    return row
