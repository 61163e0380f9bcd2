//! The markup of new charts, and of the data in any.

use saaga_core::Result;

use super::{Chart, Kind, is_plot};
use crate::text;
use crate::theme::theme_fill;
use crate::xml::{Element, fragment};

/// With more values than this, labels crowd a chart.
const MOST_LABELS: usize = 16;
const FAINT_LINE: &str =
    r#"<c:spPr><a:ln w="9525"><a:solidFill><a:srgbClr val="D5DAE0"/></a:solidFill></a:ln></c:spPr>"#;
const NO_TICKS: &str = r#"<c:majorTickMark val="none"/><c:minorTickMark val="none"/><c:tickLblPos val="low"/>"#;

pub(super) fn accent(index: usize) -> Element {
    Element::new("a:solidFill").with_child(Element::new("a:schemeClr").with("val", format!("accent{}", index % 6 + 1)))
}

fn text_style(color: &str) -> String {
    format!(
        r#"<c:txPr><a:bodyPr/><a:lstStyle/><a:p><a:pPr><a:defRPr sz="1400">{}</a:defRPr></a:pPr></a:p></c:txPr>"#,
        theme_fill(color)
    )
}

pub(super) fn chart_space() -> Result<Element> {
    fragment(&format!(
        r#"<c:chartSpace><c:roundedCorners val="0"/><c:chart><c:autoTitleDeleted val="1"/><c:plotArea/>
        <c:plotVisOnly val="1"/><c:dispBlanksAs val="gap"/></c:chart>{}</c:chartSpace>"#,
        text_style("tx1")
    ))
}

fn axis(name: &str, [id, other]: [u8; 2], side: &str, direction: &str, middle: &str, end: &str) -> String {
    format!(
        r#"<c:{name}><c:axId val="{id}"/><c:scaling><c:orientation val="{direction}"/></c:scaling><c:delete val="0"/>
        <c:axPos val="{side}"/>{middle}<c:crossAx val="{other}"/>{end}</c:{name}>"#
    )
}

fn axes(kind: Kind) -> String {
    let format = r#"<c:numFmt formatCode="General" sourceLinked="1"/>"#;
    let plain = format!("{format}{NO_TICKS}{FAINT_LINE}");
    let ruled = format!(
        "<c:majorGridlines>{FAINT_LINE}</c:majorGridlines>{format}{NO_TICKS}<c:spPr><a:ln><a:noFill/></a:ln></c:spPr>"
    );
    let crossing = |at: &str, between: &str| format!(r#"<c:crosses val="{at}"/><c:crossBetween val="{between}"/>"#);
    let (at_zero, on_points) = (r#"<c:crosses val="autoZero"/>"#, crossing("autoZero", "midCat"));
    let ruled_at_left = |end: &str| axis("valAx", [2, 1], "l", "minMax", &ruled, end);
    match kind {
        Kind::Pie | Kind::Doughnut => String::new(),
        // Bars read from the top down.
        Kind::Bar => {
            let values =
                axis("valAx", [2, 1], "b", "minMax", &ruled.replace("low", "nextTo"), &crossing("max", "between"));
            axis("catAx", [1, 2], "l", "maxMin", &plain, at_zero) + &values
        }
        Kind::Scatter => axis("valAx", [1, 2], "b", "minMax", &plain, &on_points) + &ruled_at_left(&on_points),
        Kind::Area => axis("catAx", [1, 2], "b", "minMax", &plain, at_zero) + &ruled_at_left(&on_points),
        Kind::Column | Kind::Line => {
            axis("catAx", [1, 2], "b", "minMax", &plain, at_zero) + &ruled_at_left(&crossing("autoZero", "between"))
        }
    }
}

/// Gives a `c:chart` a new plot with one empty series.
pub(super) fn set_kind(body: &mut Element, kind: Kind, chart: &Chart) -> Result<()> {
    let (fill, is_round) = (theme_fill("accent1"), matches!(kind, Kind::Pie | Kind::Doughnut));
    let labels = |style: &str, [value, percent]: [u8; 2]| {
        format!(
            r#"<c:dLbls>{style}<c:showLegendKey val="0"/><c:showVal val="{value}"/><c:showCatName val="0"/><c:showSerName val="0"/>
            <c:showPercent val="{percent}"/><c:showBubbleSize val="0"/></c:dLbls>"#
        )
    };
    let marker = format!(
        r#"<c:marker><c:symbol val="circle"/><c:size val="8"/><c:spPr>{fill}<a:ln><a:noFill/></a:ln></c:spPr></c:marker>"#
    );
    let (same, varied, ids) =
        (r#"<c:varyColors val="0"/>"#, r#"<c:varyColors val="1"/>"#, r#"<c:axId val="1"/><c:axId val="2"/>"#);
    let (standard, straight) = (r#"<c:grouping val="standard"/>"#, r#"<c:smooth val="0"/>"#);
    let (name, head, series, tail) = match kind {
        Kind::Bar | Kind::Column => {
            let shown = if chart.series.len() * chart.categories.len() <= MOST_LABELS {
                labels(r#"<c:dLblPos val="outEnd"/>"#, [1, 0])
            } else {
                String::new()
            };
            let head = format!(
                r#"<c:barDir val="{}"/><c:grouping val="clustered"/>{same}"#,
                if kind == Kind::Bar { "bar" } else { "col" }
            );
            (
                "bar",
                head,
                format!(r#"<c:spPr>{fill}</c:spPr><c:invertIfNegative val="0"/>{shown}"#),
                format!(r#"<c:gapWidth val="70"/>{ids}"#),
            )
        }
        Kind::Line => {
            let series = format!(r#"<c:spPr><a:ln w="31750" cap="rnd">{fill}</a:ln></c:spPr>{marker}{straight}"#);
            ("line", format!("{standard}{same}"), series, format!(r#"<c:marker val="1"/>{ids}"#))
        }
        Kind::Area => {
            ("area", format!(r#"<c:grouping val="stacked"/>{same}"#), format!("<c:spPr>{fill}</c:spPr>"), ids.into())
        }
        Kind::Pie => ("pie", varied.into(), labels(&text_style("bg1"), [0, 1]), r#"<c:firstSliceAng val="0"/>"#.into()),
        Kind::Doughnut => (
            "doughnut",
            varied.into(),
            labels(&text_style("bg1"), [0, 1]),
            r#"<c:firstSliceAng val="0"/><c:holeSize val="55"/>"#.into(),
        ),
        Kind::Scatter => {
            let series = format!("<c:spPr><a:ln><a:noFill/></a:ln></c:spPr>{marker}<c:xVal/><c:yVal/>{straight}");
            ("scatter", format!(r#"<c:scatterStyle val="lineMarker"/>{same}"#), series, ids.into())
        }
    };
    let mut area = fragment(&format!(
        r#"<c:plotArea><c:layout/><c:{name}Chart>{head}<c:ser><c:idx val="0"/><c:order val="0"/>{series}</c:ser>{tail}</c:{name}Chart>{}</c:plotArea>"#,
        axes(kind)
    ))?;
    if let Some(series) = area.find_mut("c:ser").filter(|_| is_round) {
        let slice = |index| {
            Element::new("c:dPt").with_children([
                Element::new("c:idx").with("val", index),
                Element::new("c:spPr").with_child(accent(index)),
            ])
        };
        series.extend((0..chart.categories.len().min(6)).map(slice));
    }
    body.remove_where(|own| matches!(own.local_name(), "view3D" | "floor" | "sideWall" | "backWall"));
    body.put(area);
    if (is_round || chart.series.len() > 1) && body.child("c:legend").is_none() {
        body.insert(fragment(r#"<c:legend><c:legendPos val="b"/><c:overlay val="0"/></c:legend>"#)?);
    }
    Ok(())
}

pub(super) fn set_title(body: &mut Element, title: &str) -> Result<()> {
    body.put(Element::new("c:autoTitleDeleted").with("val", u8::from(title.is_empty())));
    if title.is_empty() {
        body.remove("c:title");
        return Ok(());
    }
    let own = body.ensure("c:title");
    if own.find("c:rich").is_none() {
        let plain = fragment(r#"<c:txPr><a:bodyPr/><a:lstStyle/><a:p><a:endParaRPr sz="1800" b="1"/></a:p></c:txPr>"#)?;
        let style = own.child("c:txPr").cloned().unwrap_or(plain);
        own.put(Element::new("c:tx").with_child(Element { name: "c:rich".into(), ..style }));
        own.put(Element::new("c:overlay").with("val", 0));
    }
    text::set(own.ensure("c:tx").ensure("c:rich"), title)
}

/// Drops what belonged to points and series that are gone, and applies the number format.
pub(super) fn mend_for_data(body: &mut Element, chart: &Chart, has_number_categories: bool) {
    let is_past = |own: &Element, count: usize| {
        own.child("c:idx").and_then(|index| index.number::<usize>("val")).is_some_and(|index| index >= count)
    };
    let has_labels_by_point =
        |own: &Element| (own.is("c:dPt") || own.is("c:dLbl")) && is_past(own, chart.categories.len());
    body.ensure("c:plotArea")
        .children_mut()
        .filter(|own| is_plot(own))
        .for_each(|plot| plot.prune(&has_labels_by_point));
    body.prune(&|own| own.is("c:legendEntry") && is_past(own, chart.categories.len().max(chart.series.len())));
    for axis in body.select_mut(&|own| own.is("c:dateAx") && !has_number_categories) {
        axis.name = "c:catAx".into();
        axis.remove_where(|own| own.name.ends_with("Unit"));
    }
    let has_formats =
        |own: &Element| own.is("c:dLbls") || (own.is("c:valAx") && own.child("c:majorGridlines").is_some());
    if let Some(format) = &chart.number_format {
        let formats = body.select_mut(&has_formats).into_iter().filter_map(|own| own.child_mut("c:numFmt"));
        formats.for_each(|own| *own = Element::new("c:numFmt").with("formatCode", format).with("sourceLinked", 0));
    }
}

/// The cells of one series. What has none is kept in the chart alone.
pub(super) struct Formulas {
    pub(super) name: Option<String>,
    pub(super) categories: Option<String>,
    pub(super) values: Option<String>,
}

/// Values, with a reference to their cells if they have any. Only numbers have a `format`.
fn reference(cells: Option<String>, format: Option<String>, values: Vec<Option<String>>) -> Element {
    let kind = if format.is_some() { "num" } else { "str" };
    let head = format
        .map(|code| Element::new("c:formatCode").with_text(code))
        .into_iter()
        .chain([Element::new("c:ptCount").with("val", values.len())]);
    let point = |(index, value): (usize, Option<String>)| {
        Some(Element::new("c:pt").with("idx", index).with_child(Element::new("c:v").with_text(value?)))
    };
    let content = head.chain(values.into_iter().enumerate().filter_map(point));
    let Some(cells) = cells else { return Element::new(&format!("c:{kind}Lit")).with_children(content) };
    let cache = Element::new(&format!("c:{kind}Cache")).with_children(content);
    Element::new(&format!("c:{kind}Ref")).with_children([Element::new("c:f").with_text(cells), cache])
}

pub(super) fn write_series(
    series: &mut Element,
    chart: &Chart,
    index: usize,
    numbers: Option<&[f64]>,
    formulas: Formulas,
) {
    let [across, up] = if series.child("c:yVal").is_some() { ["c:xVal", "c:yVal"] } else { ["c:cat", "c:val"] };
    let old_format =
        |name| series.child(name).and_then(|own| own.find("c:formatCode")).map_or("General".into(), Element::text);
    let data = &chart.series[index];
    let labels =
        numbers.map_or_else(|| chart.categories.clone(), |numbers| numbers.iter().map(f64::to_string).collect());
    let values = data.values.iter().map(|value| value.map(|own| own.to_string())).collect();
    let name = match formulas.name {
        None => Element::new("c:v").with_text(&data.name),
        cells => reference(cells, None, vec![Some(data.name.clone())]),
    };
    let parts = [
        ("c:tx", name),
        (
            across,
            reference(formulas.categories, numbers.map(|_| old_format(across)), labels.into_iter().map(Some).collect()),
        ),
        (up, reference(formulas.values, Some(chart.number_format.clone().unwrap_or(old_format(up))), values)),
    ];
    parts.into_iter().for_each(|(name, data)| series.put(Element::new(name).with_child(data)));
}
