//! Runs a circuit and hands each variable and row to a sink, keeping none of them.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use anyhow::{Error, Result};
use bellperson::{Circuit, ConstraintSystem, Index, LinearCombination, SynthesisError, Variable};
use blstrs::Scalar;
use ff::Field;

use crate::circuit::AnyCircuit;

/// A, B and C. Each lists inputs and then private variables, ascending and without
/// repeats, but may hold zero coefficients: read it through [`terms`].
pub type Row = [LinearCombination<Scalar>; 3];

pub fn terms(sum: &LinearCombination<Scalar>) -> impl Iterator<Item = (Index, &Scalar)> {
    sum.iter()
        .filter(|(_, coefficient)| !coefficient.is_zero_vartime())
        .map(|(variable, coefficient)| (variable.get_unchecked(), coefficient))
}

/// What a sink asks for. Each costs time, and only if asked for.
#[derive(Clone, Copy, Default)]
pub struct Wants {
    /// The value of each variable; the circuit must have a witness.
    pub values: bool,
    pub rows: bool,
    /// A [`Place`] on the error that ends the run.
    pub names: bool,
}

/// An error from either method ends the run at once.
pub trait Sink: Send {
    /// Called in order of allocation, for the constant one first.
    fn variable(&mut self, index: Index, value: Option<Scalar>) -> Result<()>;

    fn row(&mut self, _row: &Row) -> Result<()> {
        Ok(())
    }
}

/// The reference's namespace path for a variable or a row.
#[derive(Debug)]
pub struct Place(String);

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "at {}", self.0)
    }
}

pub fn run(circuit: AnyCircuit, wants: Wants, sink: &mut dyn Sink) -> Result<()> {
    let mut stream = Stream {
        sink,
        wants,
        inputs: 0,
        aux: 0,
        path: Vec::new(),
        failure: None,
    };
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        stream.alloc_input(|| "one", || Ok(Scalar::ONE))?;
        circuit.synthesize(&mut stream)
    }));
    match (stream.failure, outcome) {
        (Some(failure), _) => Err(failure),
        (None, Ok(result)) => Ok(result?),
        (None, Err(panic)) => resume_unwind(panic),
    }
}

struct Stream<'a> {
    sink: &'a mut dyn Sink,
    wants: Wants,
    inputs: usize,
    aux: usize,
    path: Vec<String>,
    failure: Option<Error>,
}

impl Stream<'_> {
    /// Unwinds to [`run`], because `enforce` has no way to return an error.
    #[cold]
    fn fail(&mut self, mut error: Error, name: String) -> ! {
        if self.wants.names {
            self.path.push(name);
            error = error.context(Place(self.path.join("/")));
        }
        self.failure = Some(error);
        // Some gadgets add a last row as they are dropped.
        self.wants = Wants::default();
        resume_unwind(Box::new(()))
    }

    fn allocate<N: Into<String>>(
        &mut self,
        index: Index,
        name: impl FnOnce() -> N,
        value: impl FnOnce() -> Result<Scalar, SynthesisError>,
    ) -> Result<Variable, SynthesisError> {
        let value = self.wants.values.then(value).transpose()?;
        if let Err(error) = self.sink.variable(index, value) {
            self.fail(error, name().into());
        }
        Ok(Variable::new_unchecked(index))
    }
}

impl ConstraintSystem<Scalar> for Stream<'_> {
    type Root = Self;

    fn alloc<V, F, N>(&mut self, name: F, value: V) -> Result<Variable, SynthesisError>
    where
        V: FnOnce() -> Result<Scalar, SynthesisError>,
        F: FnOnce() -> N,
        N: Into<String>,
    {
        self.aux += 1;
        self.allocate(Index::Aux(self.aux - 1), name, value)
    }

    fn alloc_input<V, F, N>(&mut self, name: F, value: V) -> Result<Variable, SynthesisError>
    where
        V: FnOnce() -> Result<Scalar, SynthesisError>,
        F: FnOnce() -> N,
        N: Into<String>,
    {
        self.inputs += 1;
        self.allocate(Index::Input(self.inputs - 1), name, value)
    }

    fn enforce<F, N, A, B, C>(&mut self, name: F, a: A, b: B, c: C)
    where
        F: FnOnce() -> N,
        N: Into<String>,
        A: FnOnce(LinearCombination<Scalar>) -> LinearCombination<Scalar>,
        B: FnOnce(LinearCombination<Scalar>) -> LinearCombination<Scalar>,
        C: FnOnce(LinearCombination<Scalar>) -> LinearCombination<Scalar>,
    {
        if !self.wants.rows {
            return;
        }
        let zero = LinearCombination::zero;
        if let Err(error) = self.sink.row(&[a(zero()), b(zero()), c(zero())]) {
            self.fail(error, name().into());
        }
    }

    fn push_namespace<N: Into<String>, F: FnOnce() -> N>(&mut self, name: F) {
        if self.wants.names {
            self.path.push(name().into());
        }
    }

    fn pop_namespace(&mut self) {
        self.path.pop();
    }

    fn get_root(&mut self) -> &mut Self {
        self
    }
}
