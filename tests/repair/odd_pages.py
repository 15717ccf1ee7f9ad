"""Pages whose CSS or doctype is easily misread. Chromium shows "hi" of each, and nothing else."""

MODERN, OLD = "<!doctype html>", '<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN"'
TABLE = '<div style="font-size:0">xx<table><tr><td>{}</table></div>'
SHOW_HI = [
    f"{OLD}>{TABLE.format('hi')}",
    f'{OLD} "http://www.w3.org/TR/html4/loose.dtd">hi{TABLE.format("xx")}',
    f"<p>{MODERN}{TABLE.format('hi')}",
    "<style>#t,p:bogus{display:none}</style><div id=t>hi</div>",
    "<style>#t,p::bogus{display:none}</style><div id=t>hi</div>",
    "<style>#t,a:visited,p::before{display:none}</style><div id=t>xx</div>hi",
    *(
        f"<style>p{{display:none}}</style><p style='{style}'>hi"
        for style in (
            "display:revert",
            "display:inherit",
            "display:table-row-group",
            "all:unset",
            "display:inline flex",
            "display:-webkit-box",
        )
    ),
    f"{MODERN}<p style='font-size:1'>hi",
    "<p style='font-size:1'>xx</p>hi",
    f"{MODERN}<p style='height:1;overflow:hidden'>hi",
    "<p style='height:-1px;overflow:hidden'>hi",
    "<p style='font:1 serif'>hi<b style='font:0/0 a'>xx</b>",
    "<p style='font:0/0'>hi",
    '<p style="color:color()">hi</p>',
    '<p style="background:color()">hi</p>',
    "<style>\\d800{color:red}</style><p>hi",
    f"<p style='top:{'1' * 4301}px'>hi",
    f"<style>p{{font-size:{'0' * 4301}16px}}</style><p>hi",
]
