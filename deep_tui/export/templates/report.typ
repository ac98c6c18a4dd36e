// The report arrives as JSON, and Typst shows a string as it is, so no text of it is ever run as markup.
#let report = json(bytes(sys.inputs.report))

#let muted = rgb("#5d646e")
#let rule = rgb("#d5d1c6")
#let shade = rgb("#f4f2ec")
#let blue = rgb("#1a5da8")
#let tones = (good: rgb("#22713f"), background: muted, doubt: rgb("#8a5a00"), bad: rgb("#b3261e"))

#set document(title: report.title, keywords: "deep-tui")
#set page(paper: "a4", margin: (x: 2.5cm, y: 2.4cm), numbering: "1")
#set text(font: report.fonts, size: 11pt, lang: report.language)
#set par(leading: 0.68em, spacing: 1.05em)
#set list(spacing: 0.85em)
#set enum(spacing: 0.85em)
#set table(stroke: (_, _) => (bottom: 0.5pt + rule), inset: 6pt, fill: (_, y) => if y == 0 { shade })
#show table: set text(size: 9.5pt)
#show heading: set block(above: 1.5em, below: 0.8em)
#show raw.where(block: true): block.with(fill: shade, inset: 8pt, radius: 3pt, width: 100%)
#show footnote.entry: set text(size: 8.5pt)

#let linked(body, address) = if address == "" { body } else { link(address, text(fill: blue, body)) }

// A formula is a tree of MathML.
#let accents = (
  "^": "\u{302}", "~": "\u{303}", "¯": "\u{304}", "˙": "\u{307}", "¨": "\u{308}", "ˇ": "\u{30c}", "→": "\u{20d7}",
)
#let formula(node) = {
  let (tag, attributes) = node
  let parts = node.children.map(formula)
  let fenced = node.children.any(child => child.attributes.at("fence", default: "") == "true")
  let body = if tag == "mtext" { text(node.text) }
  else if tag == "mspace" {
    let width = attributes.at("width", default: "").match(regex("^([0-9]+(\\.[0-9]+)?)em$"))
    if "linebreak" in attributes { linebreak() } else if width != none { h(float(width.captures.first()) * 1em) } else []
  } else if tag == "mphantom" { hide(parts.sum(default: [])) }
  else if tag == "munder" and node.children.at(1).text == "⏟" { math.underbrace(parts.at(0)) }
  else if node.text.clusters().len() == 1 and tag != "mn" { [#symbol(node.text)] }
  else if node.text != "" { if tag == "mo" { math.op(node.text, limits: "movablelimits" in attributes) } else { [#node.text] } }
  else if tag == "mfrac" { if attributes.at("linethickness", default: "") == "0" { math.vec(delim: none, ..parts) } else { math.frac(..parts) } }
  else if tag == "msqrt" { math.sqrt(parts.sum(default: [])) }
  else if tag == "mroot" { math.root(..parts.rev()) }
  else if tag == "msub" { math.attach(parts.at(0), b: parts.at(1)) }
  else if tag == "msup" { math.attach(parts.at(0), t: parts.at(1)) }
  else if tag == "msubsup" { math.attach(parts.at(0), b: parts.at(1), t: parts.at(2)) }
  else if tag == "munderover" { math.attach(math.limits(parts.at(0)), b: parts.at(1), t: parts.at(2)) }
  else if tag == "munder" { math.attach(math.limits(parts.at(0)), b: parts.at(1)) }
  else if tag == "mover" {
    let above = node.children.at(1).text
    if above in accents { math.accent(parts.at(0), accents.at(above)) }
    else if above == "―" { math.overline(parts.at(0)) }
    else { math.attach(math.limits(parts.at(0)), t: parts.at(1)) }
  } else if tag == "mtable" {
    let rows = node.children.map(row => row.children.map(formula))
    if "displaystyle" in attributes { rows.map(row => row.join($&$.body + h(0.28em))).join(linebreak()) }
    else { math.mat(delim: none, ..rows) }
  } else if fenced { math.lr(parts.sum(default: [])) }
  else { parts.sum(default: []) }
  let variant = attributes.at("mathvariant", default: "")
  if variant == "normal" { math.upright(body) } else if variant == "bold" { math.bold(body) } else { body }
}

#let words(spans) = [#for span in spans {
  let body = if span.formula != none { math.equation(formula(span.formula)) }
  else if span.kind == "text" { span.text } else { raw(span.text) }
  span.styles.fold(body, (body, style) => (bold: strong, italic: emph, struck: strike).at(style)(body))
}]
#let note(each) = {
  if each.quote.len() > 0 { words(each.quote) + " — " }
  linked(emph(each.title), each.link) + each.details
}
#let anchor(number) = label("quote-" + str(number))

#let citation(sentence) = {
  if report.style == "author-year" {
    link(anchor(sentence.numbers.first()), text(fill: blue, size: 0.9em, " " + sentence.citation))
  } else if report.style == "numbered" {
    let numbers = sentence.numbers.map(number => link(anchor(number), str(number)))
    text(fill: blue, size: 0.85em, sym.space.nobreak + "[" + numbers.join(", ") + "]")
  } else {
    sentence.numbers.map(number => {
      if number in sentence.first [#footnote(note(report.notes.at(number - 1)))#anchor(number)]
      else { footnote(anchor(number)) }
    }).join(super(","))
  }
}

#let marks(sentence) = {
  if sentence.signal != "" { text(fill: muted, size: 0.85em, " " + sentence.signal) }
  if sentence.numbers.len() > 0 { citation(sentence) }
  if sentence.mark == none { return }
  let (tone, colour) = (sentence.mark.tone, tones.at(sentence.mark.tone))
  let mark = text(fill: colour, size: if tone == "good" { 10pt } else { 8.5pt }, sentence.mark.text)
  if tone in ("good", "background") { sym.space.nobreak } else { " " }
  if tone == "good" { mark } else { box(stroke: 0.5pt + colour, radius: 5pt, inset: (x: 3.5pt), outset: (y: 2.5pt), mark) }
}

#let lead-in(sentence) = if sentence.lead_in != "" { text(fill: muted, emph(sentence.lead_in + " ")) }
#let said(sentences) = sentences.map(sentence => lead-in(sentence) + words(sentence.spans) + marks(sentence)).join(" ")
#let grid-of(header, rows, columns: none) = table(
  columns: if columns == none { header.len() } else { columns },
  table.header(..header.map(name => strong(words(name)))),
  ..rows.map(row => row + ([],) * (header.len() - row.len())).flatten(),
)

#let quotation(sentence) = for (index, piece) in sentence.pieces.enumerate(start: 1) {
  let body = [#words(piece.spans)#if index == sentence.pieces.len() { marks(sentence) }]
  if piece.kind == "code" { raw(piece.text, block: true) }
  else if piece.kind == "table" { grid-of(piece.rows.first(), piece.rows.slice(1).map(row => row.map(words))) }
  else if piece.kind == "item" { list.item(body) }
  else { par(body) }
}

#let literal(sentence) = {
  if sentence.formula != none { math.equation(block: true, formula(sentence.formula)) }
  else { raw(sentence.text, block: true, lang: sentence.language) }
  if sentence.numbers.len() > 0 or sentence.mark != none { block(above: 0.5em, width: 100%, align(end, [#marks(sentence)])) }
}

#let chart(each) = block(breakable: false, {
  par(text(size: 9.5pt, strong(each.title) + text(fill: muted, " · " + report.labels.chart) + citation(each)))
  image(bytes(each.svg), format: "svg", width: 100%, alt: each.title)
})

#let shown(each) = {
  if each.kind == "heading" { heading(level: each.level - 1, words(each.spans)) }
  else if each.kind in ("code", "math") { each.sentences.map(literal).join() }
  else if each.kind == "note" { par(text(fill: muted, size: 10pt, words(each.spans))) }
  else if each.kind == "inset" { block(fill: shade, inset: 9pt, radius: 3pt, width: 100%, each.children.map(shown).join()) }
  else if each.kind == "list" {
    let items = each.items.map(item => [#item.map(shown).join()])
    if each.numbered { enum(start: each.start, ..items) } else { list(..items) }
  } else if each.kind == "table" {
    let cell(sentences) = if sentences == none { emph(text(fill: muted, report.labels.not_found)) } else [#said(sentences)]
    let sides = each.align.map(side => (center: center, right: end).at(side, default: start))
    for band in each.bands {
      set table(align: (x, _) => sides.at(band.at(x), default: start), inset: if each.wide { 4.5pt } else { 6pt })
      show table.cell.where(x: 0): strong
      show table.cell: set text(size: 8.5pt, hyphenate: true) if each.wide
      let rows = each.rows.map(row => band.map(x => cell(row.at(x, default: ()))))
      grid-of(band.map(x => each.header.at(x)), rows, columns: if each.wide { band.map(x => each.shares.at(x) * 1fr) })
    }
    if not each.wide { each.charts.map(chart).join() }
  } else if each.kind == "quote" {
    block(stroke: (left: 2pt + rule), inset: (left: 10pt, y: 3pt), each.sentences.map(quotation).join())
  } else { par([#said(each.sentences)]) }
}

#block(below: 1.2em, text(size: 22pt, weight: "bold", report.title))
#if report.question != "" { par(emph(report.question)) }
#par(text(fill: muted, size: 10pt, report.byline + if report.legend == () { linebreak() + report.tally }))
#if report.legend.len() > 0 {
  block(fill: shade, inset: 10pt, radius: 4pt, width: 100%, text(size: 9.5pt, grid(
    columns: 4, column-gutter: 0.9em, row-gutter: 0.6em, align: (center, right, left, left),
    ..for line in report.legend {
      let tinted = text.with(fill: tones.at(line.tone), weight: "bold")
      (tinted(line.symbol), tinted(str(line.count)), tinted(line.name), text(fill: muted, line.meaning))
    },
  )))
}
#text(size: 10pt, outline(title: report.labels.contents, depth: 1))

#for section in report.sections {
  // A wide table lies on pages of its own, which its heading shares if nothing comes between.
  let is-wide(each) = each.at("wide", default: false)
  let title = heading(level: 1, [#words(section.title)])
  if section.nodes == () or not is-wide(section.nodes.first()) { title }
  for (index, each) in section.nodes.enumerate() {
    if is-wide(each) {
      page(flipped: true, margin: (x: 1.5cm, y: 1.8cm), if index == 0 { title } + shown(each))
      each.charts.map(chart).join()
    } else { shown(each) }
  }
}

#if report.notes.len() > 0 {
  heading(level: 1, report.labels.sources)
  text(size: 9.5pt, list(..report.references.map(each => {
    [#each.before#emph(each.title)#each.after#linked(each.address, each.link)#each.remark]
  })))
  if report.style != "footnotes" {
    heading(level: 1, report.labels.notes)
    text(size: 9.5pt, enum(numbering: "[1]", ..report.notes.enumerate(start: 1).map(((number, each)) => {
      [#metadata(number)#anchor(number)#note(each)]
    })))
  }
}

#if report.about.len() > 0 {
  heading(level: 1, report.labels.about)
  for (name, spans) in report.about { par(text(size: 9.5pt, strong(name) + " " + words(spans))) }
}
