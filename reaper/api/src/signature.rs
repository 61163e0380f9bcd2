//! One row of the signature table, and the macro that declares rows.

use saaga_core::{Result, ToolError};

use crate::reascript::Host;
use crate::{Type, Value, Wire};

/// What a function does, which decides how a backend runs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Changes nothing.
    Read,
    /// Changes nothing in the project, but reads files, so the engine runs it off the runtime's thread.
    Probe,
    /// Changes the project: it is part of the unit's undo step, and is rolled back with it.
    Edit,
    /// Like `Edit`, and may stall REAPER for long: gluing, freezing.
    SlowEdit,
    /// Changes what undo does not cover, such as the transport, the tabs or the undo history itself.
    Control,
    /// Like `Control`, and may stall REAPER for long: loading, saving, rendering.
    Slow,
}

impl Class {
    /// Whether it is part of the unit's undo step.
    pub fn edits(self) -> bool {
        matches!(self, Self::Edit | Self::SlowEdit)
    }

    /// Whether it may take long.
    pub fn is_slow(self) -> bool {
        matches!(self, Self::Slow | Self::SlowEdit)
    }
}

/// A ReaScript function that saaga calls.
#[derive(Debug)]
pub struct Signature {
    /// Its name in the `reaper` table.
    pub name: &'static str,
    /// What it does.
    pub class: Class,
    /// The parameters that we pass. Optional ones after them are left out.
    pub parameters: &'static [Type],
    /// The results that we read.
    pub returns: &'static [Type],
    /// Checks the arguments' types and runs it on a host.
    pub run: fn(&mut dyn Host, Vec<Value>) -> Result<Vec<Value>>,
}

/// The arguments of one call, taken in order.
pub(crate) struct Arguments {
    function: &'static str,
    taken: usize,
    values: std::vec::IntoIter<Value>,
}

impl Arguments {
    pub(crate) fn new(function: &'static str, values: Vec<Value>) -> Self {
        Self { function, taken: 0, values: values.into_iter() }
    }

    pub(crate) fn take<T: Wire>(&mut self) -> Result<T> {
        self.taken += 1;
        T::from_value(self.values.next().unwrap_or(Value::Nil)).ok_or_else(|| self.mismatch(T::TYPE))
    }

    fn mismatch(&self, expected: Type) -> ToolError {
        ToolError::internal(format!("bad argument #{} to '{}' ({} expected)", self.taken, self.function, expected.name))
    }
}

/// Declares one section of the table. Each row becomes a typed method of `Reaper`, a method of the section's trait,
/// which the engine implements, and a [`Signature`] in the section's `FUNCTIONS`. `Edit(set)` marks a function that
/// only reads unless its parameter `set` is true.
macro_rules! reascript {
    ($(#[$doc:meta])* trait $section:ident {
        $($class:ident $(($writes:ident))? fn $name:ident($($parameter:ident: $kind:ty),* $(,)?) $(-> $returns:ty)?;)*
    }) => {
        $(#[$doc])*
        #[allow(non_snake_case, clippy::too_many_arguments, clippy::type_complexity, unused_parens)]
        pub trait $section {$(
            #[doc = concat!("`reaper.", stringify!($name), "`")]
            fn $name(&mut self, $($parameter: $kind),*) -> saaga_core::Result<($($returns)?)>;
        )*}

        #[allow(non_snake_case, clippy::too_many_arguments, clippy::type_complexity, clippy::useless_conversion)]
        #[allow(unused_parens)]
        impl $crate::Reaper {$(
            #[doc = concat!("Queues `reaper.", stringify!($name), "`.")]
            pub fn $name(&self, $($parameter: impl Into<$kind>),*) -> $crate::Reply<($($returns)?)> {
                let class = $name.class;
                $(
                    let $writes: bool = $writes.into();
                    let class = if $writes { class } else { $crate::Class::Read };
                )?
                self.request(&$name, class, vec![$(<$kind as $crate::Wire>::into_value($parameter.into())),*])
            }
        )*}

        $(
            #[allow(non_upper_case_globals, unused_parens, unused_mut, unused_variables)]
            pub(crate) static $name: $crate::Signature = $crate::Signature {
                name: stringify!($name),
                class: $crate::Class::$class,
                parameters: &[$(<$kind as $crate::Wire>::TYPE),*],
                returns: <($($returns)?) as $crate::Returns>::TYPES,
                run: |host, values| {
                    let mut arguments = $crate::signature::Arguments::new(stringify!($name), values);
                    host.$name($(arguments.take::<$kind>()?),*).map($crate::Returns::into_values)
                },
            };
        )*

        pub(super) static FUNCTIONS: &[&$crate::Signature] = &[$(&$name),*];
    };
}

pub(crate) use reascript;
