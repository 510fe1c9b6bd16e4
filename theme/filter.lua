-- What the book's own markup becomes on the site and in the PDF. It runs before Quarto reads the document.
local in_print = quarto.doc.is_format("typst")
local typst_styles = { evidence = true, source = true, verbatim = true }
local repository = os.getenv("BOOK_REPOSITORY") or ""  -- the publishing workflow sets it

local function typst(code) return pandoc.RawInline("typst", code) end
local function html(code) return pandoc.RawBlock("html", code) end

local function span(element)
  local kind = element.classes[1]
  if kind == "repository" and repository ~= "" then
    return element.content .. { pandoc.Str(" ("), pandoc.Link((repository:gsub("^https://", "")), repository), pandoc.Str(")") }
  end
  if kind == "evidence" then  -- a notebook's bold brackets give way to the badge
    element.content = pandoc.Inlines((pandoc.utils.stringify(element):gsub("[][]", "")))
  end
  if not (in_print and typst_styles[kind]) then return element end
  local opening = kind == "evidence" and ('#evidence("' .. element.classes[2] .. '")[') or ("#" .. kind .. "[")
  -- Right after a bracket, text such as "1. Yes" or "= x" would open a list or a heading.
  return pandoc.Inlines({ typst(opening .. "#h(0pt);") }) .. element.content .. { typst("];") }
end

local function div(element)
  if (element.attributes.tags or ""):match('"parameters"') then return {} end
  -- A table's code goes above its caption, where Quarto would put it between the two.
  local code = element.content[1]
  if element.identifier:match("^tbl%-") and code and code.t == "CodeBlock" then
    element.content:remove(1)
    return { pandoc.Div(code, { class = "cell" }), element }
  end
  -- A keyboard cannot reach Quarto's collapsed callout. It can reach the browser's own.
  if element.attributes.collapse == "true" and element.attributes.title then
    local opening = { html("<details>"), html("<summary>"), pandoc.Plain(element.attributes.title), html("</summary>") }
    return pandoc.Blocks(opening) .. element.content .. { html("</details>") }
  end
end

local function printed_code(code)
  if code.attributes["code-fold"] == "true" then return {} end
  local name = code.attributes.filename  -- which Quarto shows only on the site
  if name then
    return { pandoc.Plain({ typst("#folded-title["), pandoc.Code(name), typst("]") }), code }
  end
end

-- What a cell prints is set without the shade of its code.
local function printed_output(element)
  if not (element.classes:includes("cell-output") and #element.content == 1 and element.content[1].t == "CodeBlock") then return nil end
  return { pandoc.Plain(typst("#[#let Skylighting = Skylighting.with(shade: none)")), element, pandoc.Plain(typst("]")) }
end

-- Typst would set the apostrophe of "GPT-3's" as a prime, and that of a computed sentence straight.
local function apostrophe(word)
  local text = word.text:gsub("’", "'")
  local owner, rest = text:match("^(.*[%w.])'(s%p?)$")
  if not owner then owner, rest = text:match("^(%a+s)'(%p?)$") end
  if owner then return { pandoc.Str(owner), typst("’"), pandoc.Str(rest) } end
end

local folded = { ["<details"] = "#folded[", ["<summary"] = "#folded-title[", ["</summary"] = "]", ["</details"] = "]" }

local function unfolded(raw)
  local code = raw.format == "html" and folded[raw.text:match("^(</?%a+)[^<]*$")]
  if code then return pandoc.RawBlock("typst", code) end
end

local function is_label(block)
  local first = block.t == "Para" and block.content[1]
  return first and first.t == "Span" and first.classes[1] == "evidence"
end

-- A table's evidence label becomes its footer, which Typst sets on each page that the table reaches.
local function with_labels_in_tables(blocks)
  for index = #blocks, 2, -1 do
    local grid, label = blocks[index - 1], blocks[index]
    if grid.t == "Table" and is_label(label) then
      local note = pandoc.Plain(pandoc.Inlines({ typst("#table-note[") }) .. label.content .. { typst("]") })
      grid.foot = pandoc.TableFoot({ pandoc.Row({ pandoc.Cell({ note }, "AlignLeft", 1, #grid.colspecs) }) })
      blocks[index - 1] = grid
      blocks:remove(index)
    end
  end
  return blocks
end

-- A line in italics is the title of the table below it, and stays on its page.
local function with_titles_kept(blocks)
  for index = 1, #blocks - 1 do
    local line = blocks[index].t == "Para" and blocks[index].content
    if line and #line == 1 and line[1].t == "Emph" and blocks[index + 1].t == "Table" then
      blocks[index] = pandoc.Para({ typst("#table-title["), line[1], typst("]") })
    end
  end
  return blocks
end

-- A finding stays on the page of its evidence label, and an exercise on that of its solution.
local function with_pairs_kept(blocks)
  for index = #blocks - 1, 1, -1 do
    local block, following = blocks[index], blocks[index + 1]
    local opens_a_fold = following.t == "RawBlock" and following.text == folded["<details"]
    if (block.t == "Para" or block.t == "BulletList") and (is_label(following) or opens_a_fold) then
      blocks:insert(index + 1, pandoc.RawBlock("typst", "]"))
      blocks:insert(index, pandoc.RawBlock("typst", "#block(sticky: true, width: 100%)["))
    end
  end
  return blocks
end

function Pandoc(doc)
  doc = doc:walk({ Div = div })
  if in_print then
    doc = doc:walk({ CodeBlock = printed_code, RawBlock = unfolded, Blocks = with_labels_in_tables })
    doc = doc:walk({ Str = apostrophe, Div = printed_output, Blocks = with_titles_kept })
    doc = doc:walk({ Blocks = with_pairs_kept })
  else
    quarto.doc.add_html_dependency({ name = "book", version = "1", scripts = { { path = "site.js", afterBody = true } } })
  end
  return doc:walk({ Span = span })
end
