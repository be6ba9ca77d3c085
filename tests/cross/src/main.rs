//! Prints the report, where there is an operating system.

fn main() {
    print!("{}", gas_cross::report());
}
