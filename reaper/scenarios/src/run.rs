//! Plays a scenario against whatever can call a tool.

use std::path::Path;

use serde_json::{Map, Value};

use crate::{Scenario, Side, Step, compare::mismatch, write_fixtures};

/// A tool's result, or its error's message.
pub type Answer = Result<Value, String>;

impl Scenario {
    /// Runs the steps through `call`, with `folder` as `$DIR`, and gives their answers with `$DIR` put back.
    /// The error describes the first step that went wrong.
    pub async fn run(
        &self,
        side: Side,
        folder: &Path,
        mut call: impl AsyncFnMut(&str, Value) -> Answer,
    ) -> Result<Vec<Answer>, String> {
        write_fixtures(folder).map_err(|error| format!("Cannot write the fixtures: {error}"))?;
        let folder = folder.to_string_lossy();
        let mut kept = Map::from_iter([("DIR".to_owned(), Value::from(folder.as_ref()))]);
        let mut answers = Vec::new();
        for (number, step) in (1..).zip(&self.steps) {
            let answer = call(&step.tool, filled(&Value::Object(step.arguments.clone()), &kept)).await;
            step.check(side, &answer, &kept)
                .and_then(|()| step.keep_from(&answer, &mut kept))
                .map_err(|fault| format!("step {number} ({}): {fault}", step.tool))?;
            answers.push(match answer {
                Ok(result) => Ok(map_text(&result, &|text| text.replace(folder.as_ref(), "$DIR").into())),
                Err(message) => Err(message.replace(folder.as_ref(), "$DIR")),
            });
        }
        Ok(answers)
    }
}

impl Step {
    fn check(&self, side: Side, answer: &Answer, kept: &Map<String, Value>) -> Result<(), String> {
        let (expect, error) = match &self.live {
            Some(live) if side == Side::Live => (&live.expect, &live.error),
            _ => (&self.expect, &self.error),
        };
        match (answer, error) {
            (Ok(result), None) => {
                expect.as_ref().and_then(|expect| mismatch(&filled(expect, kept), result, "")).map_or(Ok(()), Err)
            }
            (Err(message), Some(part)) if message.contains(part) => Ok(()),
            (Err(message), Some(part)) => Err(format!("expected an error with {part:?}, got {message:?}")),
            (Ok(result), Some(part)) => Err(format!("expected an error with {part:?}, got {result}")),
            (Err(message), None) => Err(format!("failed: {message}")),
        }
    }

    fn keep_from(&self, answer: &Answer, kept: &mut Map<String, Value>) -> Result<(), String> {
        for (name, pointer) in &self.keep {
            let value = answer.as_ref().ok().and_then(|result| result.pointer(pointer));
            kept.insert(name.clone(), value.ok_or_else(|| format!("nothing at {pointer} in {answer:?}"))?.clone());
        }
        Ok(())
    }
}

/// Replaces each text that is a kept `$name` by its value, and a leading `$DIR` by the folder.
fn filled(template: &Value, kept: &Map<String, Value>) -> Value {
    map_text(template, &|text| match (text.strip_prefix("$DIR/"), kept.get("DIR").and_then(Value::as_str)) {
        (Some(rest), Some(folder)) => {
            rest.split('/').fold(Path::new(folder).to_owned(), |path, part| path.join(part)).to_string_lossy().into()
        }
        _ => text.strip_prefix('$').and_then(|name| kept.get(name)).cloned().unwrap_or_else(|| text.into()),
    })
}

fn map_text(value: &Value, change: &impl Fn(&str) -> Value) -> Value {
    match value {
        Value::String(text) => change(text),
        Value::Array(values) => values.iter().map(|value| map_text(value, change)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, value)| (key.clone(), map_text(value, change))).collect(),
        other => other.clone(),
    }
}
