//! `peers kernels`: sppark's G1 MSM and NTT, timed as kernels.cu says, with each result checked.

use std::ops::Add;

use blst::{blst_p1, blst_p1_affine, p1_affines};

use crate::field::{Fr, Random, draw_uniform};
use crate::{Result, numbers, parallel};

const RUNS: usize = 3;
const SIZES: std::ops::RangeInclusive<u32> = 16..=27;
/// A larger MSM repeats its bases, though each has its own place in the card's memory.
const DISTINCT_BASES: usize = 1 << 20;

unsafe extern "C" {
    fn time_msm(
        sum: &mut blst_p1,
        ms: *mut f32,
        runs: usize,
        points: *const blst_p1_affine,
        period: usize,
        scalars: *const Fr,
        n: usize,
    ) -> sppark::Error;
    fn time_ntt(
        value: &mut Fr,
        ms: *mut f32,
        runs: usize,
        coefficients: *const Fr,
        lg_n: u32,
        place: usize,
    ) -> sppark::Error;
}

/// Base i is (start + i step) times the generator, so any sum of them is a known multiple too.
struct Bases {
    start: Fr,
    step: Fr,
    points: p1_affines,
}

fn times_generator(logarithm: Fr) -> blst_p1 {
    let mut out = blst_p1::default();
    unsafe { blst::blst_sk_to_pk_in_g1(&mut out, &logarithm.to_scalar()) };
    out
}

impl Bases {
    fn new(n: usize) -> Self {
        let mut random = Random::new();
        let (start, step) = (random.scalar(), random.scalar());
        let mut points = vec![blst_p1::default(); n];
        parallel::pieces(&mut points, |first, piece| {
            let stride = times_generator(step);
            let mut next = times_generator(start + step * Fr::from_u64(first as u64));
            for point in piece {
                *point = next;
                unsafe { blst::blst_p1_add_or_double(&mut next, point, &stride) };
            }
        });
        let points = p1_affines::from(&points);
        Self {
            start,
            step,
            points,
        }
    }

    fn sum(&self, scalars: &mut [Fr]) -> blst_p1 {
        times_generator(sum_of_pieces(scalars, |first, piece| {
            let term = |(i, &scalar): (usize, &Fr)| {
                let place = (first + i) % DISTINCT_BASES;
                scalar * (self.start + self.step * Fr::from_u64(place as u64))
            };
            piece
                .iter()
                .enumerate()
                .map(term)
                .fold(Fr::default(), Fr::add)
        }))
    }
}

fn sum_of_pieces(values: &mut [Fr], work: impl Fn(usize, &mut [Fr]) -> Fr + Sync) -> Fr {
    parallel::pieces(values, work)
        .into_iter()
        .fold(Fr::default(), Fr::add)
}

fn evaluate(coefficients: &mut [Fr], x: Fr) -> Fr {
    sum_of_pieces(coefficients, |first, piece| {
        piece.iter().rfold(Fr::default(), |sum, &c| sum * x + c) * x.pow(first)
    })
}

fn median(status: sppark::Error, is_right: bool, mut ms: [f32; RUNS]) -> Result<f32> {
    if status.code != 0 {
        return Err(String::from(status).into());
    }
    ms.sort_by(f32::total_cmp);
    match is_right {
        true => Ok(ms[RUNS / 2]),
        false => Err(format!("a wrong result, in {} ms", ms[RUNS / 2]).into()),
    }
}

fn msm(bases: &Bases, scalars: &mut [Fr]) -> Result<f32> {
    let (mut sum, mut ms, n) = (blst_p1::default(), [0.0; RUNS], scalars.len());
    let (points, period) = (bases.points.as_slice().as_ptr(), n.min(DISTINCT_BASES));
    let status = unsafe {
        time_msm(
            &mut sum,
            ms.as_mut_ptr(),
            RUNS,
            points,
            period,
            scalars.as_ptr(),
            n,
        )
    };
    median(
        status,
        unsafe { blst::blst_p1_is_equal(&sum, &bases.sum(scalars)) },
        ms,
    )
}

fn ntt(coefficients: &mut [Fr]) -> Result<f32> {
    let (mut value, mut ms, lg_n) = (Fr::default(), [0.0; RUNS], coefficients.len().ilog2());
    let place = Random::new().word() as usize % coefficients.len();
    let status = unsafe {
        time_ntt(
            &mut value,
            ms.as_mut_ptr(),
            RUNS,
            coefficients.as_ptr(),
            lg_n,
            place,
        )
    };
    let expected = evaluate(coefficients, Fr::root_of_unity(lg_n).pow(place));
    median(status, value == expected, ms)
}

/// Goes on to the other sizes after a failure.
pub fn run(sizes: &[&str]) -> Result<()> {
    let sizes: Vec<u32> = numbers(sizes.iter().copied())?;
    if !sizes.iter().all(|lg| SIZES.contains(lg)) {
        return Err(format!("LG is from {} to {}", SIZES.start(), SIZES.end()).into());
    }
    let largest = 1 << sizes.iter().max().unwrap_or(SIZES.start());
    let bases = Bases::new(DISTINCT_BASES.min(largest));
    let mut scalars = draw_uniform(largest);
    let mut outcome = Ok(());
    for lg in sizes {
        let scalars = &mut scalars[..1 << lg];
        for (name, result) in [("G1 MSM", msm(&bases, scalars)), ("NTT", ntt(scalars))] {
            match result {
                Ok(ms) => println!("sppark {name} 2^{lg} {ms:.3}"),
                Err(error) => {
                    eprintln!("sppark {name} 2^{lg} failed: {error}");
                    outcome = Err("a kernel failed".into());
                }
            }
        }
    }
    outcome
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn predicted_sum_is_blsts() {
        let (bases, mut scalars) = (Bases::new(1000), draw_uniform(1000));
        let bytes: Vec<u8> = scalars.iter().flat_map(|s| s.to_scalar().b).collect();
        let sum = bases.points.mult(&bytes, 255);
        assert!(unsafe { blst::blst_p1_is_equal(&sum, &bases.sum(&mut scalars)) });
    }

    #[test]
    fn root_has_exactly_its_order() {
        let (root, one) = (Fr::root_of_unity(10), Fr::from_u64(1));
        assert!(root.pow(512) + one == Fr::default());
        assert!(evaluate(&mut [one; 1024], root) == Fr::default());
    }
}
