// The report arrives as JSON, and Typst shows a string as it is, so no text of it is ever run as markup.
#let report = json(bytes(sys.inputs.report))

#let muted = rgb("#5d646e")
#let rule = rgb("#d5d1c6")
#let shade = rgb("#f4f2ec")
#let blue = rgb("#1a5da8")
#let colour(verdict) = {
  if verdict in ("quoted", "supported", "inference") { rgb("#22713f") }
  else if verdict == "unsupported" { rgb("#b3261e") }
  else { rgb("#8a5a00") }
}

#set document(title: report.title)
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
#let words(spans) = for (body, is-code) in spans { if is-code { raw(body) } else { body } }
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
  if sentence.numbers.len() > 0 { citation(sentence) }
  let mark = text(fill: colour(sentence.verdict), size: if sentence.doubtful { 8.5pt } else { 10pt }, sentence.mark)
  sym.space.nobreak
  if sentence.doubtful {
    box(stroke: 0.5pt + colour(sentence.verdict), radius: 5pt, inset: (x: 3.5pt), outset: (y: 2.5pt), mark)
  } else { mark }
}

#let said(sentences) = sentences.map(sentence => words(sentence.spans) + marks(sentence)).join(" ")
#let grid-of(header, rows) = table(
  columns: header.len(),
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

#let shown(each) = {
  if each.kind == "heading" { heading(level: 2, [#words(each.spans)]) }
  else if each.kind == "code" { raw(each.text, block: true) }
  else if each.kind == "note" { par(text(fill: muted, size: 10pt, [#words(each.spans)])) }
  else if each.kind == "bullet" { list.item([#said(each.sentences)]) }
  else if each.kind == "numbered" { enum.item([#said(each.sentences)]) }
  else if each.kind == "table" {
    grid-of(each.header, each.rows.map(row => (strong([#words(row.label)]), ..row.cells.map(said))))
  } else if each.kind == "quote" {
    block(stroke: (left: 2pt + rule), inset: (left: 10pt, y: 3pt), each.sentences.map(quotation).join())
  } else { par([#said(each.sentences)]) }
}

#block(below: 1.2em, text(size: 22pt, weight: "bold", report.title))
#if report.question != "" { par(emph(report.question)) }
#par(text(fill: muted, size: 10pt, report.byline))
#if report.tally.len() > 0 {
  block(fill: shade, inset: 10pt, radius: 4pt, width: 100%, text(size: 9.5pt, grid(
    columns: 4, column-gutter: 0.9em, row-gutter: 0.6em, align: (center, right, left, left),
    ..for line in report.tally {
      let tinted = text.with(fill: colour(line.verdict), weight: "bold")
      (tinted(line.symbol), tinted(str(line.count)), tinted(line.name), text(fill: muted, line.meaning))
    },
  )))
}
#text(size: 10pt, outline(title: report.labels.contents, depth: 1))

#for section in report.sections {
  heading(level: 1, [#words(section.title)])
  for each in section.blocks { shown(each) }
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
