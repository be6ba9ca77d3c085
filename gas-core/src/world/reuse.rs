//! Copying into something that is there already, so that its buffers serve again.

/// Implements `Clone` with a `clone_from` that goes field by field, as the derived one does not. Every field must be
/// listed.
macro_rules! clone_reusing_buffers {
    ($name:ty: $($field:ident),*) => {
        impl Clone for $name {
            fn clone(&self) -> Self {
                Self { $($field: Clone::clone(&self.$field)),* }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)*
            }
        }
    };
}
pub(crate) use clone_reusing_buffers;
