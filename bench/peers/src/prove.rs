//! `peers prove`: supraseal-c2's stage of a proof, on a random witness of a real circuit's shape.
//!
//! The timed call is the one that bellperson makes after synthesis, with its vectors in ordinary
//! memory. Its time depends on which variables are 0 or 1, and not on whether the rows hold.

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use supraseal_c2::{Assignment, SRS, generate_groth16_proofs};

use crate::field::{Fr, draw, draw_uniform};
use crate::shape::Shape;
use crate::{Result, numbers};

/// Two affine points of G1 and one of G2.
type Proof = [u64; 48];

/// The private variables are random bits and then full-size scalars. A and B each use a range that
/// spans the border.
struct Layout {
    bits: usize,
    a: Range<usize>,
    b: Range<usize>,
}

impl Layout {
    /// `percents` are the full-size scalars' shares of L, A and B.
    fn new(shape: &Shape, percents: &[f64]) -> Result<Self> {
        let &[l, a, b] = percents else {
            return Err("--full takes three percentages".into());
        };
        let bits_of = |n: usize, percent: f64| n.min((n as f64 * (1.0 - percent / 100.0)) as usize);
        let bits = bits_of(shape.aux, l);
        let range = |n: usize, percent| {
            let start = bits.saturating_sub(bits_of(n, percent)).min(shape.aux - n);
            start..start + n
        };
        Ok(Self {
            bits,
            a: range(shape.a_aux, a),
            b: range(shape.b_aux, b),
        })
    }
}

fn density(n: usize, used: &Range<usize>) -> Vec<usize> {
    let mut words = vec![0; n / 64 + 1];
    used.clone().for_each(|i| words[i / 64] |= 1 << (i % 64));
    words
}

/// One partition's vectors. All partitions share them, and a, b and c are one: supraseal reads each
/// anew whatever its address, and ten real PoRep partitions would take 160 GiB.
struct Witness {
    inputs: Vec<Fr>,
    aux: Vec<Fr>,
    rows: Vec<Fr>,
    a_aux: Vec<usize>,
    b_inputs: Vec<usize>,
    b_aux: Vec<usize>,
}

impl Witness {
    fn new(shape: &Shape, layout: &Layout) -> Self {
        let bits = [Fr::from_u64(0), Fr::from_u64(1)];
        Self {
            inputs: draw_uniform(shape.inputs),
            aux: draw(shape.aux, |i, random| match i < layout.bits {
                true => bits[random.word() as usize % 2],
                false => random.scalar(),
            }),
            rows: draw_uniform(shape.rows),
            a_aux: density(shape.aux, &layout.a),
            b_inputs: density(shape.inputs, &(0..shape.b_inputs)),
            b_aux: density(shape.aux, &layout.b),
        }
    }

    fn assignment(&self, shape: &Shape) -> Assignment<Fr> {
        Assignment {
            a_aux_density: self.a_aux.as_ptr(),
            a_aux_bit_len: shape.aux,
            a_aux_popcount: shape.a_aux,
            b_inp_density: self.b_inputs.as_ptr(),
            b_inp_bit_len: shape.inputs,
            b_inp_popcount: shape.b_inputs,
            b_aux_density: self.b_aux.as_ptr(),
            b_aux_bit_len: shape.aux,
            b_aux_popcount: shape.b_aux,
            a: self.rows.as_ptr(),
            b: self.rows.as_ptr(),
            c: self.rows.as_ptr(),
            abc_size: shape.rows,
            inp_assignment_data: self.inputs.as_ptr(),
            inp_assignment_size: shape.inputs,
            aux_assignment_data: self.aux.as_ptr(),
            aux_assignment_size: shape.aux,
        }
    }
}

/// Hundredths of a second that this process has spent on any core.
fn cpu_ticks() -> Result<u64> {
    let stat = fs::read_to_string("/proc/self/stat")?;
    let after_name = stat.rsplit(')').next().unwrap_or_default();
    Ok(
        numbers::<u64>(after_name.split_whitespace().skip(11).take(2))?
            .iter()
            .sum(),
    )
}

/// supraseal decodes the file in the background, and offers no way to wait for that short of
/// proving. It unmaps the file last, so it is done once the file is gone and the process is idle.
fn wait_for_load(path: &Path) -> Result<()> {
    const PAUSE: Duration = Duration::from_millis(100);
    const MOST_PAUSES_TO_UNMAP: usize = 100;
    while fs::read_to_string("/proc/self/maps")?.contains(&*path.to_string_lossy()) {
        sleep(PAUSE);
    }
    for _ in 0..MOST_PAUSES_TO_UNMAP {
        let before = cpu_ticks()?;
        sleep(PAUSE);
        if cpu_ticks()? - before <= 2 {
            break;
        }
    }
    Ok(())
}

pub fn run(params: &str, circuit: &str, partitions: &str, percents: &str) -> Result<()> {
    let shape = Shape::new(circuit, params)?;
    let layout = Layout::new(&shape, &numbers(percents.split(','))?)?;
    let calls: Vec<std::num::NonZeroUsize> = numbers(partitions.split(','))?;
    let path = fs::canonicalize(params)?;

    let start = Instant::now();
    let srs = SRS::try_new(path.clone(), false).map_err(String::from)?;
    wait_for_load(&path)?;
    println!("supraseal load {:.1}", start.elapsed().as_secs_f64());

    let witness = Witness::new(&shape, &layout);
    for n in calls.into_iter().map(usize::from) {
        let assignments: Vec<_> = (0..n).map(|_| witness.assignment(&shape)).collect();
        let (r, s) = (draw_uniform(n), draw_uniform(n));
        let mut proofs: Vec<Proof> = vec![[0; 48]; n];
        let start = Instant::now();
        generate_groth16_proofs(&assignments, &r, &s, &mut proofs, &srs);
        println!("supraseal prove {:.3}", start.elapsed().as_secs_f64());
    }
    Ok(())
}
