// The look of every report. Its content arrives as JSON; see blocks.py.
#let report = json(bytes(sys.inputs.report))
#let (accent, ink, muted, rule) = ("accent", "ink", "muted", "rule").map(name => rgb(report.colours.at(name)))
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
#show heading.where(level: 1): set text(size: 14pt, weight: 600, fill: accent)
#show heading.where(level: 2): set text(size: 11pt, weight: 600)
#show heading: set block(above: 1.5em, below: 0.75em)

#let cell(value) = if type(value) == str {
  value
} else if value.type == "swatch" {
  box(width: 6pt, height: 6pt, radius: 1pt, fill: rgb(value.colour)) + sym.space.nobreak + value.text.replace("\n", " ")
} else if value.type == "detailed" {
  value.text + linebreak() + text(size: 8pt, weight: 400, fill: muted, value.detail)
} else {
  if value.title != "" { strong(value.title) + linebreak() }
  let items = value.items.enumerate().map(((i, item)) => if i in value.faint { text(fill: muted, item) } else { item })
  items.join(text(fill: accent, weight: 600, value.joint))
}

#let heading-cell(name) = table.cell(fill: tint, text(size: 8.5pt, weight: 600, cell(name)))

#let data-table(part) = {
  let sides = part.align.clusters()
  let widths = if part.widths != () { part.widths } else { sides.map(side => if side == "l" { -1 } else { 0 }) }
  // Kerning and ligatures take a third of the time of a long table.
  set text(size: 9pt, kerning: false, ligatures: false)
  // A row that is taller than a page would run off it.
  let length(value) = if type(value) == str { value.len() } else { value.at("items", default: ()).map(item => item.len() + 50).sum(default: 0) }
  set table.cell(breakable: part.rows.any(row => row.slice(0, 2).any(value => length(value) > 2000)))
  let whole = table(
    columns: widths.map(width => if width > 0 { width * 1pt } else if width < 0 { -width * 1fr } else { auto }),
    align: sides.map(side => if side == "l" { left } else { right }),
    inset: (x: 4pt, y: 4.5pt),
    stroke: (x: none, y: 0.4pt + rule),
    ..if part.header != () { (table.header(..part.header.map(heading-cell)),) },
    ..part.rows.flatten().map(value => if type(value) == str { value } else { cell(value) }),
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
} else if part.type == "contents" {
  block(breakable: false, above: 1.8em, outline(title: part.title, depth: 1))
} else if part.type == "bullets" {
  list(tight: false, spacing: 0.7em, ..part.items)
} else if part.type == "keyfigures" {
  grid(
    columns: part.items.map(_ => 1fr),
    gutter: 8pt,
    inset: 9pt,
    fill: tint,
    ..part.items.map(((figure, caption)) => text(size: 17pt, weight: 600, figure) + linebreak() + note(caption)),
  )
} else if part.type == "legend" {
  block(sticky: true, text(size: 9pt, part.items.map(cell).join(h(1.2em) + sym.zws)))
} else if part.type == "grid" {
  data-table(part)
} else if part.type == "picture" {
  picture(part)
} else if part.type == "sidebyside" {
  block(breakable: false, grid(columns: part.pictures.map(_ => 1fr), gutter: 16pt, ..part.pictures.map(picture)))
} else if part.type == "together" {
  block(breakable: false, above: 1.8em, part.blocks.map(draw).join())
} else {
  page(flipped: true, part.blocks.map(draw).join())
}

#block(below: 1.6em, {
  text(size: 20pt, weight: 600, report.title)
  block(above: 0.9em, text(fill: muted, report.subtitle))
})
#for part in report.blocks { draw(part) }
