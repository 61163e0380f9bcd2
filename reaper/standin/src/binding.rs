//! The `reaper` table: between Lua's values and the host's.

use std::cell::RefCell;
use std::rc::Rc;

use mlua::{Function, LightUserData, Lua, MultiValue, UserData, UserDataFields, Value as LuaValue};
use reaper_api::reascript::functions;
use reaper_api::{Handle, Value};

use crate::host::Host;
use crate::program::HOST_FUNCTIONS;

/// A `reaper.array`.
struct Array(Rc<RefCell<Vec<f64>>>);

impl UserData for Array {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        // Scripts call it with a dot, as `array.table()`.
        fields.add_field_method_get("table", |lua, array| {
            let samples = Rc::clone(&array.0);
            lua.create_function(move |_, ()| Ok(samples.borrow().clone()))
        });
    }
}

/// A pointer travels as a handle that holds its address, until [`Pointers`](crate::pointers::Pointers) resolves it.
fn from_lua(value: &LuaValue) -> mlua::Result<Value> {
    Ok(match value {
        LuaValue::Nil => Value::Nil,
        LuaValue::Boolean(flag) => Value::Bool(*flag),
        LuaValue::Integer(number) => Value::Int(*number),
        LuaValue::Number(number) => Value::Number(*number),
        LuaValue::String(text) => Value::Bytes(text.as_bytes().to_vec()),
        LuaValue::LightUserData(pointer) => Value::Handle(Handle(pointer.0.addr() as u64)),
        LuaValue::UserData(array) => Value::Samples(array.borrow::<Array>()?.0.borrow().clone()),
        other => return Err(mlua::Error::runtime(format!("bad argument ({} given)", other.type_name()))),
    })
}

fn into_lua(lua: &Lua, value: Value) -> mlua::Result<LuaValue> {
    Ok(match value {
        Value::Nil | Value::Samples(_) => LuaValue::Nil,
        Value::Bool(flag) => LuaValue::Boolean(flag),
        Value::Int(number) => LuaValue::Integer(number),
        Value::Number(number) => LuaValue::Number(number),
        Value::Bytes(bytes) => LuaValue::String(lua.create_string(bytes)?),
        Value::Handle(Handle(address)) => {
            LuaValue::LightUserData(LightUserData(std::ptr::without_provenance_mut(address as usize)))
        }
    })
}

/// Gives a Lua state its `reaper` table, and returns the function that records a line.
pub(crate) fn install(lua: &Lua, host: &Rc<RefCell<Host>>) -> mlua::Result<Function> {
    let reaper = lua.create_table()?;
    for (name, signature) in functions().map(|own| (own.name, Some(own))).chain(HOST_FUNCTIONS.map(|name| (name, None)))
    {
        let host = Rc::clone(host);
        let function = lua.create_function(move |lua, arguments: MultiValue| {
            let values = arguments.iter().map(from_lua).collect::<mlua::Result<_>>()?;
            let mut results = host.borrow_mut().call(name, signature, values).map_err(mlua::Error::runtime)?;
            // The engine returns a filled array last, where REAPER fills the one that it was given.
            let array = arguments.iter().find_map(LuaValue::as_userdata);
            if let (Some(array), Some(Value::Samples(filled))) = (array, results.pop_if(|_| array.is_some())) {
                array.borrow::<Array>()?.0.replace(filled);
            }
            results.into_iter().map(|value| into_lua(lua, value)).collect::<mlua::Result<MultiValue>>()
        })?;
        reaper.set(name, function)?;
    }
    reaper.set("new_array", lua.create_function(|_, samples: Vec<f64>| Ok(Array(Rc::new(samples.into()))))?)?;
    lua.globals().set("reaper", reaper)?;
    let host = Rc::clone(host);
    lua.create_function(move |_, line: String| host.borrow_mut().record(&line, &[]).map_err(mlua::Error::runtime))
}
