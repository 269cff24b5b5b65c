"""Go, Rust, Swift and C#."""

from distil.code.languages import shared
from distil.code.languages.row import Comments, Language, Lexicon, Role, Trait

GO = Language(
    "go",
    ".go",
    ("tree_sitter_go:language",),
    {
        Role.FUNCTION: "function_declaration method_declaration method_elem",
        Role.CLOSURE: "func_literal",
        Role.TYPE: "type_spec",
        Role.ALIAS: "type_alias",
        Role.BODY: "struct_type interface_type",
        Role.BINDING: "var_spec const_spec",
        Role.LITERAL: "literal_value raw_string_literal interpreted_string_literal",
        Role.IMPORT: "import_declaration",
        Role.COMMENT: "comment",
    },
    {
        r"package \w+(?: //.*)?$|func (?:\(\w+ \*?\w|\w+\((?!_|\w+:))|import \($"
        r"|type \w+ (?:struct|interface) \{": 4,
        r"(?:if )?\w+(?:, \w+)? := ": 2,
    },
    # The last is a cgo preamble.
    Comments(directives=r'//(?:go:\w|export \w| \+build |line )|import "C"'),
    traits=(Trait.TRAILING_BLOCKS,),
    head=r"func[ (][^\n]{0,400}\{",
    nesting=r'\("(?:(?<=\.Run\(")|(?<=It\(")|(?<=Describe\("))',
    lexicon=Lexicon(
        (r"`[^`]*`?", shared.CHARACTER),
        r"func (?:\([^()]{0,80}?(?P<owner>\w+)(?:\[[^\]]{0,40}\])?\) )?",
        control_words="select func",
    ),
    aliases="golang",
)

RUST = Language(
    "rust",
    ".rs",
    ("tree_sitter_rust:language",),
    {
        Role.FUNCTION: "function_item function_signature_item",
        Role.CLOSURE: "closure_expression",
        Role.TYPE: "struct_item enum_item union_item trait_item impl_item",
        Role.SCOPE: "mod_item",
        Role.ALIAS: "type_item associated_type",
        Role.BINDING: "const_item static_item",
        Role.LITERAL: "array_expression string_literal raw_string_literal",
        Role.MACRO: "macro_definition",
        Role.ITEMS: "macro_invocation",
        Role.WRAPPED: "where_clause type_parameters",
        Role.IMPORT_LIST: "use_declaration extern_crate_declaration",
        Role.DECORATOR: "attribute_item inner_attribute_item",
        Role.COMMENT: "line_comment block_comment",
    },
    {
        r"(?:pub(?:\(\w+\))? )?(?:(?:async|unsafe|const) )*fn \w|use [\w:]+::[\w{*]|impl[ <]"
        r"|#!?\[\w+[(\]]|pub(?:\(\w+\))? \w|let mut |(?:const|static) [A-Z_\d]+: [&\[uif]"
        r"|macro_rules!|mod \w+[; ]|//! ": 4
    },
    Comments(docs=("///", "//!", "/**", "/*!")),
    traits=(Trait.TRAILING_BLOCKS,),
    head=r"fn \w[^{};]{0,600}\{",
    nesting="fn ",
    lexicon=Lexicon(
        (
            r'r(?<!\wr)(?P<hashes>#{0,9})"[\s\S]*?(?:"(?P=hashes)|\Z)',
            shared.MULTILINE_STRING,
            shared.CHARACTER,
        ),
        "fn ",
        "trait mod union",
        "match unsafe loop fn",
    ),
)

SWIFT = Language(
    "swift",
    ".swift",
    ("tree_sitter_swift:language",),
    {
        Role.FUNCTION: "function_declaration init_declaration deinit_declaration"
        " protocol_function_declaration",
        Role.CLOSURE: "lambda_literal computed_property computed_getter computed_setter"
        " willset_clause didset_clause",
        Role.TYPE: "class_declaration protocol_declaration",
        Role.ALIAS: "typealias_declaration",
        Role.BINDING: "property_declaration",
        Role.MEMBER: "subscript_declaration",
        Role.LITERAL: "array_literal dictionary_literal value_arguments line_string_literal"
        " multi_line_string_literal",
        Role.IMPORT: "import_declaration",
        Role.DECORATOR: "attribute",
        Role.COMMENT: "comment multiline_comment",
    },
    {
        r"import [A-Z][a-z]\w+$|import UIKit|@objc|@testable |guard "
        r"|(?:@?\w+ )+func \w|func \w.*\) ->"
        r"|(?:(?:public|internal|private|fileprivate|open|static|final|weak|lazy) )+(?:let|init)\b"
        r"|(?:public |internal |private )?(?:extension \w|protocol \w|struct \w+: [A-Z])"
        r"|(?:final )?class \w+: [A-Z].*\{$": 5,
        r"func \w+(?:<|\((?:_|\w+(?: \w+)?:))": 4,
        shared.PLAIN_IMPORT: 2,
    },
    Comments(docs=("///", "/**"), directives="// ?swift-tools-version"),
    traits=(Trait.TRAILING_BLOCKS,),
    head=r"(?:func |init\()[^{}\n]{0,300}(?:[(,]\n[^{}\n]{0,200}){0,20}\{",
    nesting=r'func |init\(.*\{|(?:it|describe|context)\("',
    lexicon=Lexicon(
        (shared.TRIPLE_QUOTED, shared.CHARACTER), "func ", "protocol extension actor", "guard func"
    ),
)

CSHARP = Language(
    "csharp",
    ".cs",
    ("tree_sitter_c_sharp:language",),
    {
        Role.FUNCTION: "method_declaration constructor_declaration destructor_declaration"
        " operator_declaration conversion_operator_declaration local_function_statement"
        " delegate_declaration indexer_declaration",
        Role.CLOSURE: "lambda_expression anonymous_method_expression accessor_declaration"
        " arrow_expression_clause",
        Role.TYPE: "class_declaration struct_declaration interface_declaration enum_declaration"
        " record_declaration",
        Role.SCOPE: "namespace_declaration",
        Role.BODY: "block accessor_list",
        Role.BINDING: "variable_declarator property_declaration event_declaration",
        Role.LITERAL: "initializer_expression collection_expression string_literal"
        " verbatim_string_literal raw_string_literal",
        Role.IMPORT: "using_directive",
        Role.DECORATOR: "attribute_list",
        Role.COMMENT: "comment documentation_comment",
    },
    {
        r"(?:global )?using (?:static )?[A-Z][\w.]*;|namespace [A-Z]\w*(?:\.[\w.]+|;)"
        r"|/// <summary>|.*\{ get;|foreach \(\w+ \w+ in |(?:internal|public) (?:sealed|override) "
        r"(?:async )?[\w<>\[\]?]+ [A-Z]": 6,
        shared.ACCESS_WORD: 2,
    },
    Comments(docs=("///", "/**"), directives="// <auto-generated"),
    head=shared.AFTER_PARAMETERS,
    nesting=shared.method_head("foreach using lock fixed when", r"\{|=>|where "),
    lexicon=Lexicon(
        (shared.TRIPLE_QUOTED, r'@\$?"[^"]*(?:""[^"]*)*"?', shared.DIRECTIVE, shared.CHARACTER),
        type_words="record",
        control_words="foreach using lock when fixed unsafe sizeof",
    ),
    aliases="c#",
)
