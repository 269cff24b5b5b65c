//! An evaluator for arithmetic with variables.
//!
//! `^` binds tightest and groups to the right; `+ - * /` group to the left.

use std::collections::HashMap;
use std::fmt;
use std::iter::Peekable;
use std::str::Chars;

/// Why an expression has no value.
#[derive(Debug, Clone, PartialEq)]
pub enum Error {
    Unexpected(String),
    UnexpectedEnd,
    UnknownName(String),
    DivisionByZero,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Unexpected(text) => write!(f, "unexpected {text}"),
            Error::UnexpectedEnd => write!(f, "the expression ends too soon"),
            Error::UnknownName(name) => write!(f, "{name} is not defined"),
            Error::DivisionByZero => write!(f, "division by zero"),
        }
    }
}

impl std::error::Error for Error {}

#[derive(Debug, Clone, PartialEq)]
enum Token {
    Number(f64),
    Name(String),
    Symbol(char),
}

type Tokens = Peekable<std::vec::IntoIter<Token>>;

const NEGATION_POWER: u8 = 5;

fn take_while(chars: &mut Peekable<Chars<'_>>, wanted: impl Fn(char) -> bool) -> String {
    let mut text = String::new();
    while let Some(c) = chars.next_if(|&c| wanted(c)) {
        text.push(c);
    }
    text
}

/// Splits the source into numbers, names and single-character symbols.
fn tokenize(source: &str) -> Result<Vec<Token>, Error> {
    let mut chars = source.chars().peekable();
    let mut tokens = Vec::new();
    while let Some(&c) = chars.peek() {
        if c.is_ascii_digit() {
            let text = take_while(&mut chars, |c| c.is_ascii_digit() || c == '.');
            let number = text.parse().map_err(|_| Error::Unexpected(text))?;
            tokens.push(Token::Number(number));
        } else if c.is_alphabetic() {
            tokens.push(Token::Name(take_while(&mut chars, char::is_alphanumeric)));
        } else {
            chars.next();
            if !c.is_whitespace() {
                tokens.push(Token::Symbol(c));
            }
        }
    }
    Ok(tokens)
}

/// How tightly an operator holds the operands on its left and on its right.
fn binding_power(symbol: char) -> Option<(u8, u8)> {
    match symbol {
        '+' | '-' => Some((1, 2)),
        '*' | '/' => Some((3, 4)),
        '^' => Some((6, 7)),
        _ => None,
    }
}

fn apply(symbol: char, left: f64, right: f64) -> Result<f64, Error> {
    Ok(match symbol {
        '+' => left + right,
        '-' => left - right,
        '*' => left * right,
        '/' if right == 0.0 => return Err(Error::DivisionByZero),
        '/' => left / right,
        _ => left.powf(right),
    })
}

/// Holds variables and evaluates expressions that use them.
#[derive(Debug, Default)]
pub struct Calculator {
    variables: HashMap<String, f64>,
}

impl Calculator {
    /// Defines a variable, or gives it a new value.
    pub fn set(&mut self, name: impl Into<String>, value: f64) -> &mut Self {
        self.variables.insert(name.into(), value);
        self
    }

    /// Evaluates one expression.
    ///
    /// # Errors
    ///
    /// Fails on bad syntax, an undefined name or a division by zero.
    pub fn eval(&self, source: &str) -> Result<f64, Error> {
        let mut tokens = tokenize(source)?.into_iter().peekable();
        let value = self.expression(&mut tokens, 0)?;
        match tokens.next() {
            None => Ok(value),
            Some(token) => Err(Error::Unexpected(format!("{token:?}"))),
        }
    }

    fn expression(&self, tokens: &mut Tokens, min_power: u8) -> Result<f64, Error> {
        let mut left = self.operand(tokens)?;
        while let Some(&Token::Symbol(symbol)) = tokens.peek() {
            match binding_power(symbol) {
                Some((left_power, right_power)) if left_power >= min_power => {
                    tokens.next();
                    left = apply(symbol, left, self.expression(tokens, right_power)?)?;
                }
                _ => break,
            }
        }
        Ok(left)
    }

    fn operand(&self, tokens: &mut Tokens) -> Result<f64, Error> {
        match tokens.next().ok_or(Error::UnexpectedEnd)? {
            Token::Number(value) => Ok(value),
            Token::Name(name) => match self.variables.get(&name) {
                Some(&value) => Ok(value),
                None => Err(Error::UnknownName(name)),
            },
            Token::Symbol('-') => Ok(-self.expression(tokens, NEGATION_POWER)?),
            Token::Symbol('(') => {
                let value = self.expression(tokens, 0)?;
                match tokens.next().ok_or(Error::UnexpectedEnd)? {
                    Token::Symbol(')') => Ok(value),
                    token => Err(Error::Unexpected(format!("{token:?}"))),
                }
            }
            token => Err(Error::Unexpected(format!("{token:?}"))),
        }
    }
}
