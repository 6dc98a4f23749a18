//! Addresses within an IPv4 prefix.

use std::net::Ipv4Addr;

use ipnet::Ipv4Net;

use crate::budget::Budget;
use crate::hcl::data::Item;
use crate::hcl::failure::{fatal, invalid};
use crate::report::Result;

pub(super) fn call(name: &str, arguments: &[Item], _: &Budget) -> Result<Option<Item>> {
    Ok(Some(match (name, arguments) {
        ("cidrnetmask", [prefix]) => Item::text(network(prefix)?.netmask().to_string()),
        ("cidrhost", [prefix, number]) => {
            let network = network(prefix)?;
            let number = number.to_integer()?;
            let offset = if number < 0 { number + size(network.prefix_len()) } else { number };
            Item::text(address(network, offset)?.to_string())
        }
        ("cidrsubnet", [prefix, bits, number]) => {
            let network = network(prefix)?;
            let length = extended(network, bits)?;
            Item::text(format!("{}/{length}", address(network, number.to_integer()?.saturating_mul(size(length)))?))
        }
        ("cidrsubnets", [prefix, sizes @ ..]) => {
            let network = network(prefix)?;
            let mut subnets = Vec::new();
            let mut used = 0;
            for bits in sizes {
                let length = extended(network, bits)?;
                let start = (used + size(length) - 1) / size(length) * size(length);
                subnets.push(Item::text(format!("{}/{length}", address(network, start)?)));
                used = start + size(length);
            }
            Item::list(subnets)
        }
        _ => return Ok(None),
    }))
}

fn network(prefix: &Item) -> Result<Ipv4Net> {
    let text = prefix.to_text()?;
    if text.contains(':') {
        return Err(fatal("the cidr functions are implemented for IPv4 alone"));
    }
    text.parse::<Ipv4Net>()
        .map(|network| network.trunc())
        .map_err(|_| invalid("this is not a prefix such as 10.0.0.0/8"))
}

/// The number of addresses under a prefix of this length.
fn size(length: u8) -> i64 {
    1 << (32 - length)
}

fn extended(network: Ipv4Net, bits: &Item) -> Result<u8> {
    let length = u8::try_from(bits.to_count()?).ok().and_then(|bits| bits.checked_add(network.prefix_len()));
    length.filter(|length| *length <= 32).ok_or_else(|| invalid("the prefix has no room for so many bits"))
}

fn address(network: Ipv4Net, offset: i64) -> Result<Ipv4Addr> {
    let offset = u32::try_from(offset).ok().filter(|_| offset < size(network.prefix_len()));
    let offset = offset.ok_or_else(|| invalid("the prefix has no room for this number"))?;
    Ok(Ipv4Addr::from(u32::from(network.network()) + offset))
}
