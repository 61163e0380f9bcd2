use pptx::Deck;
use pptx::compose::Content;
use pptx::render::Renderer;
use serde_json::json;

use crate::bytes;

#[test]
fn a_connector_is_drawn_with_its_arrowhead_at_the_shape_that_it_goes_to() {
    for (from, to, is_at_left) in [("left", "right", false), ("right", "left", true)] {
        let mut deck = Deck::blank().unwrap();
        deck.compose(&Content::default(), None, true).unwrap();
        let edits = [
            json!({"add": "rect", "name": "left", "x": 1, "y": 5, "width": 1, "height": 1}),
            json!({"add": "rect", "name": "right", "x": 6, "y": 5, "width": 1, "height": 1}),
            json!({"add": "connector", "from": from, "to": to, "line_width": 9, "line_color": "#FF0000"}),
        ];
        for edit in edits {
            deck.apply(&deck.slide(1).unwrap(), &serde_json::from_value(edit).unwrap()).unwrap();
        }
        let file = bytes(&mut deck);
        // 96 pixels an inch.
        let png = Renderer::new(&deck, &file, &[1]).unwrap().draw(1, 1280).unwrap().png;
        let picture = image::load_from_memory(&png).unwrap().into_rgb8();
        let is_red_beside_the_line = |x| picture.get_pixel(x, 528 + 10).0 == [255, 0, 0];
        assert_eq!([192 + 30, 384, 576 - 30].map(is_red_beside_the_line), [is_at_left, false, !is_at_left]);
    }
}
