"""Java, Kotlin and Scala."""

from distil.code.languages import shared
from distil.code.languages.row import Comments, Language, Lexicon, Role, Trait

_OPAQUE = (shared.TRIPLE_QUOTED, shared.CHARACTER)

JAVA = Language(
    "java",
    ".java",
    ("tree_sitter_java:language",),
    {
        Role.FUNCTION: "method_declaration constructor_declaration compact_constructor_declaration",
        Role.CLOSURE: "lambda_expression static_initializer",
        Role.TYPE: "class_declaration interface_declaration enum_declaration record_declaration"
        " annotation_type_declaration",
        Role.BODY: "block",
        Role.BINDING: "variable_declarator",
        Role.LITERAL: "array_initializer string_literal",
        Role.IMPORT: "import_declaration",
        Role.DECORATOR: "annotation marker_annotation",
        Role.COMMENT: "line_comment block_comment",
    },
    {
        r"package [\w.]+;|import (?:static )?[\w.]+(?:\.\*)?;|@Override": 5,
        shared.ACCESS_WORD: 2,
        shared.TYPED_DECLARATION: 1,
    },
    Comments(docs=("/**",)),
    head=shared.AFTER_PARAMETERS,
    nesting="interface |" + shared.method_head("try synchronized", r"\{|throws "),
    lexicon=Lexicon(_OPAQUE, type_words="record", control_words="synchronized"),
)

KOTLIN = Language(
    "kotlin",
    ".kt .kts",
    ("tree_sitter_kotlin:language",),
    {
        Role.FUNCTION: "function_declaration secondary_constructor",
        Role.CLOSURE: "lambda_literal anonymous_function anonymous_initializer getter setter",
        Role.TYPE: "class_declaration object_declaration companion_object object_literal",
        Role.ALIAS: "type_alias",
        Role.BODY: "function_body block class_body enum_class_body",
        Role.BINDING: "property_declaration",
        Role.TARGET: "variable_declaration",
        Role.LITERAL: "value_arguments string_literal multiline_string_literal",
        Role.IMPORT: "import",
        Role.DECORATOR: "annotation",
        Role.COMMENT: "line_comment block_comment",
    },
    {
        r"(?:(?:private|public|override|internal|suspend|open|inline) )*fun [\w<`]|data class "
        r"|companion object|import (?:kotlin|android)[\w.]+$": 6,
        r"(?:(?:private|override|internal) )*val \w": 5,
        shared.DOTTED_PACKAGE: 5,
        shared.PLAIN_IMPORT: 2,
    },
    Comments(docs=("/**",)),
    traits=(Trait.TRAILING_BLOCKS,),
    head=r"fun [^{}\n]{0,200}(?:[(,]\n[^{}\n]{0,200}){0,20}(?:\n\s*\)[^{}\n]{0,200})?\{",
    nesting=r'fun |(?:it|test|describe|context)\("',
    lexicon=Lexicon(_OPAQUE, r"fun (?:<[^>]{0,80}> )?", "object", "when"),
)

SCALA = Language(
    "scala",
    ".scala .sc",
    ("tree_sitter_scala:language",),
    {
        Role.FUNCTION: "function_definition function_declaration",
        Role.CLOSURE: "block case_block instance_expression",
        Role.TYPE: "class_definition object_definition trait_definition enum_definition"
        " given_definition package_object",
        Role.ALIAS: "type_definition",
        Role.BODY: "template_body",
        Role.BINDING: "val_definition var_definition",
        Role.LITERAL: "arguments string",
        Role.IMPORT_LIST: "import_declaration",
        Role.DECORATOR: "annotation",
        Role.COMMENT: "comment block_comment",
    },
    {
        r"(?:(?:private|protected|override|final|implicit)(?:\[\w+\])? )*def \w+(?:[(\[:].*)?"
        r"(?: =(?: \{)?|\) ?\{)$|(?:final )?case (?:class|object) |(?:sealed )trait "
        r"|import (?:scala\.|[\w.]+\.(?:_$|\{))|(?:implicit|lazy) val ": 6,
        r"(?:(?:private|override|internal) )*val \w": 5,
        shared.DOTTED_PACKAGE: 5,
        shared.PLAIN_IMPORT: 2,
    },
    Comments(docs=("/**",), directives="//> using "),
    traits=(Trait.TRAILING_BLOCKS,),
    head=r"def [^{}\n]{0,200}(?:[(,]\n[^{}\n]{0,200}){0,20}\{",
    nesting=r'def |(?:it|test|describe)\("',
    lexicon=Lexicon(_OPAQUE, "def ", "object trait", "match"),
)
