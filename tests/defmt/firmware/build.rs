fn main() {
    println!("cargo::rustc-link-arg=-Tdefmt.x");
}
