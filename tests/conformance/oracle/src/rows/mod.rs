//! The row stream: writing it, hashing it, and comparing another with it.

mod report;

use std::io::{BufWriter, Read, Write};

use anyhow::Result;
use bellperson::Index;
use blstrs::Scalar;
use sha2::{Digest, Sha256};

use crate::circuit::AnyCircuit;
use crate::compare::Comparer;
use crate::shape::Shape;
use crate::stream::{self, Row, Sink, Wants, terms};

/// Set in the number of a private variable.
const AUX_FLAG: u32 = 1 << 31;

pub fn write(circuit: AnyCircuit, out: &mut (dyn Write + Send)) -> Result<Shape> {
    encode(circuit, out, false)
}

pub fn digest(circuit: AnyCircuit) -> Result<(Shape, String)> {
    let mut hash = Sha256::new();
    let shape = write(circuit, &mut BufWriter::new(&mut hash))?;
    Ok((shape, hex::encode(hash.finalize())))
}

/// Describes where `given` first departs from the circuit's row stream, if it does.
pub fn diff(circuit: AnyCircuit, given: &mut (dyn Read + Send)) -> Result<Option<String>> {
    let mut comparer = Comparer::new(given);
    let outcome = encode(circuit, &mut comparer, true).map(drop);
    Ok(comparer.finish(outcome)?.as_ref().map(report::describe))
}

/// Makes one write for each row and one for the closing counts.
fn encode(circuit: AnyCircuit, out: &mut (dyn Write + Send), names: bool) -> Result<Shape> {
    let mut encoder = Encoder {
        out,
        shape: Shape::default(),
        record: Vec::new(),
    };
    stream::run(
        circuit,
        Wants {
            values: false,
            rows: true,
            names,
        },
        &mut encoder,
    )?;
    let Encoder { out, shape, .. } = encoder;
    let counts = [shape.inputs, shape.aux, shape.constraints];
    out.write_all(&counts.map(|count| (count as u64).to_le_bytes()).concat())?;
    out.flush()?;
    Ok(shape)
}

struct Encoder<'a> {
    out: &'a mut (dyn Write + Send),
    shape: Shape,
    record: Vec<u8>,
}

impl Sink for Encoder<'_> {
    fn variable(&mut self, index: Index, value: Option<Scalar>) -> Result<()> {
        self.shape.variable(index, value)
    }

    fn row(&mut self, row: &Row) -> Result<()> {
        self.shape.row(row)?;
        self.record.clear();
        for sum in row {
            self.record
                .extend((terms(sum).count() as u32).to_le_bytes());
            let mut previous = None;
            for (index, coefficient) in terms(sum) {
                let number = match index {
                    Index::Input(i) => i as u32,
                    Index::Aux(i) => i as u32 | AUX_FLAG,
                };
                assert!(
                    previous < Some(number),
                    "the reference keeps terms sorted and merged"
                );
                previous = Some(number);
                self.record.extend(number.to_le_bytes());
                self.record.extend(coefficient.to_bytes_le());
            }
        }
        Ok(self.out.write_all(&self.record)?)
    }
}
