//! A call that names a file waits for the earlier calls that name it, whatever their toolsets.

use serde_json::json;

use crate::fixtures::song_and_deck;

#[test]
fn a_render_is_drawn_and_put_on_a_slide_without_waiting_for_a_reply() {
    let sandbox = song_and_deck();
    let mut saaga = sandbox.serve(&["--project", "song.rpp"]);
    let calls = [
        ("render_project", json!({"filename": "mix.wav"})),
        ("analyze_audio", json!({"kwargs_list": [{"path": "mix.wav"}]})),
        ("draw_audio", json!({"path": "mix.wav", "output_path": "wave.png"})),
        ("add_image", json!({"pptx_path": "deck.pptx", "slide_number": 2, "image_path": "wave.png"})),
        ("render_slides", json!({"pptx_path": "deck.edited.pptx", "slide_numbers": [2]})),
    ];
    for (tool, id) in calls.map(|(tool, arguments)| (tool, saaga.send_call(tool, arguments))) {
        let reply = saaga.reply(id);
        assert!(!reply.is_error(), "{tool}: {}", reply.text());
    }
}

#[test]
fn a_file_that_a_tool_names_from_a_pattern_is_waited_for() {
    let sandbox = song_and_deck();
    let mut saaga = sandbox.serve(&["--project", "song.rpp"]);
    let calls = [
        ("render_project", json!({"filename": "parts/$track.wav", "source": "stems", "tracks": ["Voice", "Keys"]})),
        ("analyze_audio", json!({"kwargs_list": [{"path": "parts/Keys.wav"}]})),
        ("render_slides", json!({"pptx_path": "deck.pptx", "slide_numbers": [1, 2], "output_path": "slide.png"})),
        ("create_presentation", json!({"output_path": "new.pptx", "slides": [{"picture": "slide-2.png"}]})),
    ];
    for (tool, id) in calls.map(|(tool, arguments)| (tool, saaga.send_call(tool, arguments))) {
        let reply = saaga.reply(id);
        assert!(!reply.is_error(), "{tool}: {}", reply.text());
    }
}
