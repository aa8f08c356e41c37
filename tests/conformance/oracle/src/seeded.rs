//! Repeatable randomness.

use blstrs::Scalar;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha20Rng;
use sha2::{Digest, Sha256};

/// A generator that depends on nothing but `purpose` and `seed`.
pub fn rng(purpose: &str, seed: u64) -> ChaCha20Rng {
    ChaCha20Rng::from_seed(Sha256::digest(format!("kiln oracle/{purpose}/{seed}")).into())
}

/// The low 254 bits of a little-endian integer, which always fit the field.
pub fn truncate(mut bytes: [u8; 32]) -> Scalar {
    bytes[31] &= 0x3f;
    Scalar::from_bytes_le(&bytes).expect("2^254 is below the modulus")
}

pub fn scalar(rng: &mut impl Rng) -> Scalar {
    truncate(rng.r#gen())
}
