use calc::{Calculator, Error};

macro_rules! cases {
    ($($name:ident: $source:expr => $expected:expr,)*) => {$(
        #[test]
        fn $name() {
            assert_eq!(Calculator::default().eval($source), $expected, "{}", $source);
        }
    )*};
}

cases! {
    integer: "42" => Ok(42.0),
    decimal: "2.5" => Ok(2.5),
    spaces: "  1 +\t2 " => Ok(3.0),
    product_before_sum: "2 + 3 * 4" => Ok(14.0),
    brackets: "(2 + 3) * 4" => Ok(20.0),
    nested_brackets: "((1 + 1) * (2 + 2))" => Ok(8.0),
    difference_groups_left: "10 - 4 - 3" => Ok(3.0),
    quotient_groups_left: "64 / 4 / 2" => Ok(8.0),
    power_before_product: "2 * 3 ^ 2" => Ok(18.0),
    power_before_negation: "-2 ^ 2" => Ok(-4.0),
    power_groups_right: "2 ^ 3 ^ 2" => Ok(512.0),
    negative_exponent: "2 ^ -1" => Ok(0.5),
    double_negation: "--3" => Ok(3.0),
    error_when_empty: "" => Err(Error::UnexpectedEnd),
    error_when_unclosed: "(1 + 2" => Err(Error::UnexpectedEnd),
    error_on_two_points: "1.2.3" => Err(Error::Unexpected("1.2.3".into())),
    error_on_zero_divisor: "1 / (2 - 2)" => Err(Error::DivisionByZero),
    error_on_unknown_name: "2 * x" => Err(Error::UnknownName("x".into())),
}

#[test]
fn variables() {
    let mut calculator = Calculator::default();
    calculator.set("width", 3.0).set("height", 4.0);
    assert_eq!(calculator.eval("width * height"), Ok(12.0));
}
