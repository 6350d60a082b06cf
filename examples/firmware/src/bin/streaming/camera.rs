//! A stand-in for a camera and its DMA. Each SysTick interrupt delivers one row.

use core::cell::RefCell;

use cortex_m::interrupt::{self, Mutex};
use cortex_m::peripheral::SYST;
use cortex_m::peripheral::syst::SystClkSource;
use cortex_m_rt::exception;
use embedded_dma::WriteBuffer;
use firmware::WIDTH;
use ndkernel::Buffer;

pub const BAND_ROWS: usize = 8;
const TICKS_PER_ROW: u32 = 600;

/// Whoever holds one has the only way to its rows, so the two sides cannot race.
pub type Band = &'static mut Buffer<[[u8; WIDTH]; BAND_ROWS]>;

struct Camera {
    /// The rows that are still to come.
    scene: &'static [[u8; WIDTH]],
    filling: Option<Band>,
    rows_filled: usize,
    spare: Option<Band>,
    ready: Option<Band>,
}

static CAMERA: Mutex<RefCell<Camera>> = Mutex::new(RefCell::new(Camera {
    scene: &[],
    filling: None,
    rows_filled: 0,
    spare: None,
    ready: None,
}));

fn with_camera<R>(action: impl FnOnce(&mut Camera) -> R) -> R {
    interrupt::free(|section| action(&mut CAMERA.borrow(section).borrow_mut()))
}

/// Starts to deliver `scene` into each of two bands in turn.
pub fn start(mut timer: SYST, scene: &'static [[u8; WIDTH]], [ping, pong]: [Band; 2]) {
    with_camera(|camera| {
        (camera.scene, camera.filling, camera.spare) = (scene, Some(ping), Some(pong));
    });
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload(TICKS_PER_ROW);
    timer.clear_current();
    timer.enable_interrupt();
    timer.enable_counter();
}

/// Waits for a full band. It must be given back before the other one is full.
pub fn next_band() -> Band {
    loop {
        if let Some(band) = with_camera(|camera| camera.ready.take()) {
            return band;
        }
    }
}

pub fn give_back(band: Band) {
    with_camera(|camera| camera.spare = Some(band));
}

#[exception]
fn SysTick() {
    with_camera(|camera| {
        let Some((row, band)) = camera.scene.split_off_first().zip(camera.filling.as_mut()) else {
            return;
        };
        // SAFETY: a band has room for `BAND_ROWS` rows, and is handed on once it has that many.
        unsafe {
            let (words, _) = band.write_buffer();
            words.add(camera.rows_filled * WIDTH).copy_from_nonoverlapping(row.as_ptr(), WIDTH);
        }
        camera.rows_filled = (camera.rows_filled + 1) % BAND_ROWS;
        if camera.rows_filled == 0 {
            let Some(spare) = camera.spare.take() else {
                firmware::exit(Err("overrun: a band filled before the other was given back"))
            };
            camera.ready = camera.filling.replace(spare);
        }
    });
}
