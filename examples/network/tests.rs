use super::*;

fn outcomes(schedule: Schedule, ram: usize) -> Fallible<Vec<Outcome>> {
    scenes::read(&[])?.iter().map(|scene| classify(scene, schedule, &mut vec![0; ram])).collect()
}

#[test]
fn fusing_changes_no_byte() -> Fallible<()> {
    let fused = outcomes(Schedule::Fused, Schedule::Fused.ram())?;
    assert_eq!(fused, outcomes(Schedule::Apart, Schedule::Apart.ram())?);
    assert_ne!(fused[0].scores, fused[2].scores);
    for Outcome { scores, .. } in fused {
        let chances: i32 = scores.iter().map(|&score| i32::from(score) + 128).sum();
        assert!((251..=261).contains(&chances), "{scores:?}");
    }
    Ok(())
}

#[test]
fn the_ram_that_is_printed_is_the_least_that_serves() {
    for schedule in [Schedule::Fused, Schedule::Apart] {
        assert!(outcomes(schedule, schedule.ram() - 1).is_err());
    }
}
