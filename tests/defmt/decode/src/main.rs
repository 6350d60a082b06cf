//! Prints the defmt log on standard input, given the firmware that wrote it.

use std::error::Error;
use std::io::{self, Read};
use std::{env, fs};

use defmt_decoder::{DecodeError, Table};

fn main() -> Result<(), Box<dyn Error>> {
    let firmware = fs::read(env::args_os().nth(1).ok_or("usage: decode FIRMWARE < LOG")?)?;
    let table = Table::parse(&firmware)?.ok_or("the firmware has no defmt table")?;
    let mut log = Vec::new();
    io::stdin().read_to_end(&mut log)?;
    let mut frames = table.new_stream_decoder();
    frames.received(&log);
    loop {
        match frames.decode() {
            Ok(frame) => println!("{}", frame.display_message()),
            Err(DecodeError::UnexpectedEof) => return Ok(()),
            Err(error) => return Err(error.into()),
        }
    }
}
