//! The resource and the prompts that a host can offer its user.

use saaga_core::{PromptSpec, ResourceSpec};
use serde_json::json;

inventory::submit! {
    ResourceSpec {
        uri: "pptx://",
        parameter: Some("pptx_path"),
        name: "deck",
        description: "A PowerPoint deck's slide count and size, by its full path",
        tool: "read_presentation_info",
        content: |uri, result| {
            let data = &result["data"];
            json!({
                "uri": uri, "file_path": data["file_path"], "file_name": data["file_name"],
                "slide_count": data["slide_count"], "slide_size": data["slide_size"],
            })
        },
    }
}

inventory::submit! {
    PromptSpec {
        name: "build_deck",
        description: "Build a slide deck on a topic, and check how it looks",
        arguments: &[("topic", "What the deck is about, and for whom"), ("path", "The .pptx file to write")],
        text: "Build the deck with one call of `create_presentation`: one point a slide, stated in its title, with at most five \
               bullets, a chart or table for numbers, and speaker notes. Look at it with `render_slides`, run \
               `check_presentation`, and mend what they show with `edit_shapes`.",
    }
}

inventory::submit! {
    PromptSpec {
        name: "rebrand_deck",
        description: "Change a name everywhere in a deck",
        arguments: &[("path", "The deck"), ("old_name", "The name that goes"), ("new_name", "The name that comes")],
        text: "Find every spelling of the old name with `search_presentation`. Change each with `replace_text` and the target \
               everywhere, and tell me what it lists as not changed. Then look for old logos with `render_slides`.",
    }
}
