use std::rc::Rc;
use std::sync::Arc;

use super::{Arguments, DictId, Origin, ScopeId, Value};
use crate::modules::Module;
use crate::syntax::{Expr, Function, Text};

/// Anything that has attributes.
pub(crate) struct Object {
    pub(crate) kind: Kind,
    pub(crate) attributes: DictId,
    pub(crate) origin: Origin,
}

#[derive(Clone)]
pub(crate) enum Kind {
    /// An instance of a class of the repository, or of an external one.
    Instance(Value),
    /// A class, with its ancestors in the order in which attributes are looked up.
    Class(Rc<[Value]>),
    Module(Module),
    Function(Rc<Closure>),
    Method {
        receiver: Value,
        function: Value,
    },
    /// `functools.partial`
    Partial(Value, Rc<Arguments>),
    Descriptor(Descriptor, Value),
    Super {
        after: Value,
        receiver: Value,
    },
    /// A subscripted type, such as `list[int]` or a union.
    Generic(Value, Rc<[Value]>),
    /// An annotation, which is evaluated when something reads it.
    Annotation(Arc<Expr>, ScopeId),
    /// A name imported from a module that is loaded when something reads the name.
    Import(Module, Text),
}

pub(crate) struct Closure {
    pub(crate) definition: Arc<Function>,
    /// One for each parameter; absent where it has none.
    pub(crate) defaults: Vec<Value>,
    pub(crate) scope: ScopeId,
    /// Unlike `scope`, this includes the body of a method's class.
    pub(crate) annotation_scope: ScopeId,
}

/// How a wrapped function behaves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Descriptor {
    Static,
    Class,
    Property,
    CachedProperty,
}
