//! The elements that Matroska is made of, and the frames in a block.

use crate::audio::bytes::big;

/// Takes a number whose first byte tells its width. Gives it without that mark, and the largest of that width.
pub fn varying(bytes: &mut &[u8]) -> Option<(u64, u64)> {
    let width = Some(bytes.first()?.leading_zeros() as usize + 1).filter(|&width| width <= 8)?;
    let largest = (1 << (7 * width)) - 1;
    Some((big(bytes.split_off(..width)?) & largest, largest))
}

/// Takes an element's id and size. One that was written while it grew has no size.
pub fn head(bytes: &mut &[u8]) -> Option<(u64, Option<u64>)> {
    let ((id, largest), (size, unknown)) = (varying(bytes)?, varying(bytes)?);
    Some((id + largest + 1, (size != unknown).then_some(size)))
}

/// The id and the body of each element in `parent`.
pub fn children(mut parent: &[u8]) -> impl Iterator<Item = (u64, &[u8])> {
    std::iter::from_fn(move || {
        let (id, size) = head(&mut parent)?;
        Some((id, parent.split_off(..usize::try_from(size?).ok()?)?))
    })
}

pub fn find<'a>(parent: &'a [u8], path: &[u64]) -> Option<&'a [u8]> {
    path.iter().try_fold(parent, |parent, wanted| children(parent).find(|(id, _)| id == wanted).map(|(_, body)| body))
}

pub fn float(body: &[u8]) -> f64 {
    if body.len() == 4 { f32::from_bits(big(body) as u32).into() } else { f64::from_bits(big(body)) }
}

/// Takes a block from its flags on.
pub fn frames(mut block: &[u8]) -> Option<Vec<&[u8]>> {
    let byte = |block: &mut &[u8]| block.split_off_first().map(|&byte| u64::from(byte));
    let lacing = byte(&mut block)? >> 1 & 3;
    let (others, mut sizes) = (if lacing == 0 { 0 } else { byte(&mut block)? }, Vec::<u64>::new());
    for _ in 0..others {
        sizes.push(match (lacing, sizes.last()) {
            (1, _) => {
                let width = 1 + block.iter().take_while(|&&byte| byte == 255).count();
                block.split_off(..width)?.iter().map(|&byte| u64::from(byte)).sum()
            }
            (2, _) => block.len() as u64 / (others + 1),
            (_, None) => varying(&mut block)?.0,
            (_, Some(last)) => {
                varying(&mut block).and_then(|(step, largest)| (last + step).checked_sub(largest / 2))?
            }
        });
    }
    let frames = sizes.into_iter().map(|size| block.split_off(..usize::try_from(size).ok()?));
    let mut frames: Vec<&[u8]> = frames.collect::<Option<_>>()?;
    frames.push(block);
    Some(frames)
}

#[cfg(test)]
mod tests {
    use super::frames;

    #[test]
    fn each_kind_of_lacing_is_undone() {
        let expected = [&b"ab"[..], b"c", b"def"];
        assert_eq!(frames(b"\x80abc").unwrap(), [b"abc"]);
        assert_eq!(frames(b"\x82\x02\x02\x01abcdef").unwrap(), expected);
        assert_eq!(frames(b"\x84\x02abcdef").unwrap(), [b"ab", b"cd", b"ef"]);
        assert_eq!(frames(b"\x86\x02\x82\xbeabcdef").unwrap(), expected);
        assert_eq!(frames(b"\x82\x01\x09abc"), None);
    }
}
