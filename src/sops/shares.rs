//! Joins the Shamir shares that a file's key groups hold.
//!
//! A share is one point on each of the polynomials, over AES's field, whose constant terms are the data key's bytes.
//! Its last byte is the points' common x.

use age::secrecy::{ExposeSecret, SecretSlice};

/// `None` if the shares differ in length, or two are the same point.
pub(super) fn join(shares: &[SecretSlice<u8>]) -> Option<SecretSlice<u8>> {
    let points: Vec<(&u8, &[u8])> =
        shares.iter().map(|share| share.expose_secret().split_last()).collect::<Option<_>>()?;
    let mut key = vec![0; points.first()?.1.len()];
    for (index, &(&x, ys)) in points.iter().enumerate() {
        let others = points[..index].iter().chain(&points[index + 1..]).map(|point| *point.0);
        let weight = weight_at_zero(x, others)?;
        if ys.len() != key.len() {
            return None;
        }
        for (byte, &y) in key.iter_mut().zip(ys) {
            *byte ^= product(y, weight);
        }
    }
    Some(key.into())
}

/// Lagrange's basis polynomial for `x`, at zero. It depends on nothing secret.
fn weight_at_zero(x: u8, mut others: impl Iterator<Item = u8>) -> Option<u8> {
    others.try_fold(1, |weight, other| {
        let inverse = (1..=u8::MAX).find(|&candidate| product(candidate, x ^ other) == 1)?;
        Some(product(weight, product(other, inverse)))
    })
}

/// Multiplies modulo x⁸ + x⁴ + x³ + x + 1, with no branch on either factor.
fn product(mut left: u8, right: u8) -> u8 {
    let mut sum = 0;
    for bit in 0..8 {
        sum ^= left * ((right >> bit) & 1);
        left = (left << 1) ^ (0x1b * (left >> 7));
    }
    sum
}
