//! Zip archives with random access, through the directory at their end.

use std::io::{self, BufReader, Seek};

use zip::ZipArchive;

use super::zip_stream::{self, Packing};
use super::{Exact, JAVA_LIBRARY, Walk};
use crate::input::{Buffered, ReadSeek};

pub(super) fn read(walk: &mut Walk, path: &str, file: &mut dyn ReadSeek) -> io::Result<()> {
    let mut file = BufReader::new(walk.budget.stored(file));
    // The last directory in a file that was cut short can be that of a zip inside it, which starts further in. And of
    // the entries that share a name, the zip crate's directory keeps only one.
    let archive = ZipArchive::new(&mut file).ok();
    let Some(mut archive) = archive.filter(|archive| archive.offset() == 0 && !archive.has_duplicate_names()) else {
        file.rewind()?;
        return zip_stream::read(walk, path, &mut Buffered::new(&mut file));
    };
    if archive.file_names_raw().next().is_some_and(zip_stream::opens_java_library) {
        return Err(io::Error::other(JAVA_LIBRARY));
    }
    walk.archive(path, |walk, entries| {
        for index in 0..archive.len() {
            let name = archive.by_index_data(index)?.name_raw().to_vec();
            let Some(path) = entries.admit(&name, false)? else { continue };
            walk.attempt(&path, |walk| {
                let entry = archive.by_index_raw(index).map_err(|_| io::Error::other("the zip data is corrupt"))?;
                if entry.is_symlink() {
                    return Err(io::Error::other("a link"));
                }
                #[expect(deprecated, reason = "the only way to name methods that the crate was built without")]
                let packing = Packing::new(entry.compression().to_u16(), entry.encrypted())?;
                let (left, checksum) = (entry.compressed_size(), entry.crc32());
                // Counted, as any number of entries can point at the same bytes.
                let mut data = walk.budget.expanded(Exact { reader: entry, left });
                packing.read(walk, &path, &mut Buffered::new(&mut data), Some(checksum))
            });
            if walk.visitor.is_done() {
                break;
            }
        }
        Ok(())
    })
}
