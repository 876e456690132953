// The look of every report. Its content arrives as JSON; see blocks.py.
#let report = json(bytes(sys.inputs.report))
#let (accent, ink, muted, rule) = ("accent", "ink", "muted", "rule").map(name => rgb(report.colours.at(name)))
#let deep = rgb(report.colours.deep)
#let tint = accent.lighten(93%)
#let note(body) = text(size: 8.5pt, fill: muted, body)
#let strong(body) = text(weight: 600, body)

#set document(title: report.title)
#set text(font: report.fonts, size: 10pt, fill: ink, lang: report.language, hyphenate: false)
#set par(leading: 0.55em, spacing: 0.9em)
#set page(
  width: report.page.width * 1pt,
  height: report.page.height * 1pt,
  margin: report.page.margin * 1pt,
  footer: context {
    let numbers = report.page_of
      .replace("%(page)s", str(counter(page).get().first()))
      .replace("%(pages)s", str(counter(page).final().first()))
    let letters = report.title.clusters()
    let title = if letters.len() > 80 { letters.slice(0, 80).join() + "…" } else { report.title }
    note[#title #h(1fr) #numbers]
  },
)
#show heading.where(level: 1): set text(size: 16pt, weight: 600, fill: deep)
#show heading.where(level: 2): set text(size: 11pt, weight: 600)
#show heading: set block(above: 1.5em, below: 0.75em)

#let bar(share) = box(width: 1fr, inset: (right: 4pt), align(left, box(width: 100% * share, height: 5.8pt, fill: accent)))

#let cell(value) = if type(value) == str {
  value
} else if value.type == "figure" {
  bar(value.bar) + box(width: 55%, value.text)
} else if value.type == "swatch" {
  box(width: 6pt, height: 6pt, radius: 1pt, fill: rgb(value.colour), stroke: 0.4pt + rule) + sym.space.nobreak + value.text.replace("\n", " ")
} else if value.type == "detailed" {
  cell(value.text) + linebreak() + text(size: 8pt, weight: 400, fill: muted, cell(value.detail))
} else {
  if value.title != "" { strong(value.title) + linebreak() }
  let items = value.items.enumerate().map(((i, item)) => if i in value.faint { text(fill: muted, item) } else { item })
  items.join(text(fill: accent, weight: 600, value.joint))
}

#let heading-cell(name) = table.cell(stroke: (top: none, bottom: 0.9pt + deep), text(size: 8.5pt, weight: 600, fill: deep, cell(name)))

#let data-table(part) = {
  let sides = part.align.clusters()
  let widths = if part.widths != () { part.widths } else { sides.map(side => if side == "l" { -1 } else { 0 }) }
  // Kerning and ligatures take a third of the time of a long table.
  set text(size: 9pt, kerning: false, ligatures: false)
  // A row that is taller than a page would run off it.
  let length(value) = if type(value) == str { value.len() } else { value.at("items", default: ()).map(item => item.len() + 50).sum(default: 0) }
  set table.cell(breakable: part.rows.any(row => row.slice(0, 2).any(value => length(value) > 2000)))
  let picked = part.strong.map(row => row + int(part.header != ()))
  let rows = part.rows.enumerate().map(((i, row)) => if i in part.strong { row.map(value => strong(cell(value))) } else { row })
  let whole = table(
    fill: if picked != () { (_, y) => if y in picked { tint } },
    columns: widths.map(width => if width > 0 { width * 1pt } else if width < 0 { -width * 1fr } else { auto }),
    align: sides.map(side => if side == "l" { left } else { right }),
    inset: (x: 4pt, y: 4.5pt),
    stroke: (x: none, y: 0.4pt + rule),
    ..if part.header != () { (table.header(..part.header.map(heading-cell)),) },
    ..rows.flatten().map(value => if type(value) == dictionary { cell(value) } else { value }),
    ..if part.note != "" {
      (table.footer(repeat: false, table.cell(colspan: sides.len(), align: left, inset: (x: 0pt, top: 8pt), stroke: (bottom: none), note(part.note))),)
    },
  )
  let width = (report.page.width - 2 * report.page.margin) * 1pt
  if part.rows.len() > 12 { whole } else {
    context block(breakable: measure(whole, width: width).height > report.page.height * 0.4pt, whole)
  }
}

#let picture(part) = block(breakable: false, width: 100%, layout(room => {
  let source = bytes(part.svg)
  let natural = measure(image(source, format: "svg"))
  // Typst reads an SVG unit as three quarters of a point.
  let size = (width: natural.width / 0.75, height: natural.height / 0.75)
  let tallest = if page.flipped { page.width } else { page.height } - (2 * report.page.margin + 60) * 1pt
  let scale = calc.min(part.scale, room.width / size.width, tallest / size.height)
  if part.title != "" { block(below: 0.4em, text(size: 9pt, strong(part.title))) }
  align(center, box({
    image(source, format: "svg", width: size.width * scale, alt: part.alt)
    for spot in part.hotspots {
      let area = box(width: spot.width * scale * 1pt, height: spot.height * scale * 1pt)
      place(top + left, dx: spot.x * scale * 1pt, dy: spot.y * scale * 1pt, link(label(spot.anchor), area))
    }
  }))
  if part.caption != "" { note(part.caption) }
}))

#let draw(part) = if part.type == "heading" {
  [#heading(level: part.level, part.text)#if part.anchor != "" { label(part.anchor) }]
} else if part.type == "paragraph" and part.tone == "notice" {
  block(width: 100%, inset: 8pt, fill: tint, stroke: (left: 2pt + accent), part.text)
} else if part.type == "paragraph" and part.tone == "lead" {
  block(sticky: true, part.text)
} else if part.type == "paragraph" {
  par(if part.tone == "note" { note(part.text) } else { part.text })
} else if part.type == "headline" {
  let headline = text(size: if part.text.len() > 150 { 16pt } else { 21pt }, weight: 600, fill: deep, par(leading: 0.5em, part.text))
  // Its lines are about equally long, so that no word is left alone on the last.
  layout(room => {
    let length = measure(headline).width
    block(width: calc.min(room.width, length / calc.ceil(length / room.width) + 50pt), headline)
  })
  if part.lead != "" { block(above: 14pt, text(size: 11.5pt, part.lead)) }
} else if part.type == "callout" {
  block(width: 100%, above: 14pt, inset: (left: 10pt, y: 3pt), stroke: (left: 2.5pt + rgb(part.colour)), {
    set par(spacing: 0.85em)
    par(text(weight: 600, fill: rgb(part.colour), part.title))
    part.items.map(item => par(text(size: 9.5pt, item))).join()
  })
} else if part.type == "contents" and part.inline {
  context block(above: 16pt, width: 100%, inset: (top: 8pt), stroke: (top: 0.4pt + rule), note(strong(part.title) + query(heading.where(level: 1)).map(found => {
    h(1.4em) + link(found.location())[#found.body #text(fill: accent, strong(str(found.location().page())))]
  }).join()))
} else if part.type == "contents" {
  block(breakable: false, above: 1.8em, outline(title: part.title, depth: 1))
} else if part.type == "bullets" {
  list(tight: false, spacing: 0.7em, ..part.items)
} else if part.type == "keyfigures" {
  // The longest figure sets the size of all, so that none is broken.
  let longest = calc.max(..part.items.map(((figure, _)) => figure.clusters().len()))
  let size = calc.clamp((report.page.width - 2 * report.page.margin - 20 * part.items.len()) / part.items.len() / longest * 1.9, 10, 24) * 1pt
  block(above: 16pt, below: 16pt, grid(
    columns: part.items.map(_ => 1fr),
    inset: (x: 10pt, y: 11pt),
    fill: tint,
    stroke: (x, _) => if x > 0 { (left: 2pt + white) },
    ..part.items.map(((figure, caption)) => block(below: 8pt, text(size: size, weight: 600, fill: accent, figure)) + text(size: 9pt, caption)),
  ))
} else if part.type == "legend" {
  block(sticky: true, text(size: 9pt, part.items.map(cell).join(h(1.2em) + sym.zws)))
} else if part.type == "grid" {
  data-table(part)
} else if part.type == "picture" {
  picture(part)
} else if part.type == "sidebyside" {
  block(breakable: false, above: 16pt, grid(columns: part.pictures.map(_ => 1fr), gutter: 16pt, ..part.pictures.map(picture)))
} else if part.type == "columns" {
  block(breakable: false, above: 18pt, grid(columns: part.columns.map(_ => 1fr), gutter: 22pt, ..part.columns.map(column => column.map(draw).join())))
} else if part.type == "pagebreak" {
  pagebreak(weak: true)
} else if part.type == "onepage" {
  context {
    let width = (report.page.width - 2 * report.page.margin) * 1pt
    let room = (report.page.height - report.page.margin - 4) * 1pt - here().position().y - 20pt
    let version = part.versions.find(blocks => measure(blocks.map(draw).join(), width: width).height <= room)
    (if version == none { part.versions.last() } else { version }).map(draw).join()
  }
} else if part.type == "together" {
  block(breakable: false, above: 1.8em, part.blocks.map(draw).join())
} else {
  page(flipped: true, part.blocks.map(draw).join())
}

#let margin = report.page.margin * 1pt
#block(width: 100%, below: 20pt, fill: deep, inset: (top: -16pt, bottom: 16pt), outset: (x: margin, top: margin), {
  text(size: 15pt, weight: 600, fill: white, report.title)
  block(above: 0.8em, text(size: 9pt, fill: accent.lighten(75%), report.subtitle))
})
#for part in report.blocks { draw(part) }
