// The page's one style sheet. It uses the system's fonts, as the page loads nothing.

const LIGHT = `--page:#f6f7f9;--card:#fff;--text:#1c2128;--muted:#57606a;--line:#d8dee4;--code:#eff1f4;--link:#0b5cc4;
--good:#14683a;--good-soft:#e0f5e7;--good-mark:#a9e6bb;--bad:#b3261e;--bad-soft:#fdebea;--bad-mark:#f7bdb9;
--warn:#7d4e00;--warn-soft:#fff6dc;--warn-line:#dfae3c;--passed:#2f9e6b;--failed:#d4472f;--skipped:#a5adb6;--cost:#5b7fd6`;

const DARK = `--page:#0e1116;--card:#171b22;--text:#e4e9ef;--muted:#9ba5b0;--line:#2e353e;--code:#242a33;--link:#79b8ff;
--good:#6fdb96;--good-soft:#13291e;--good-mark:#1d5433;--bad:#ff9088;--bad-soft:#331a1b;--bad-mark:#6b2725;
--warn:#f0c660;--warn-soft:#282213;--warn-line:#8a6a1c;--passed:#3fb27b;--failed:#ef6b52;--skipped:#66707b;--cost:#7796e6`;

export const STYLE = `
:root{color-scheme:light dark;${LIGHT};--mono:ui-monospace,SFMono-Regular,Menlo,Consolas,"Liberation Mono",monospace}
@media screen and (prefers-color-scheme:dark){:root{${DARK}}}
*{box-sizing:border-box}
body{margin:0 auto;max-width:62rem;padding:2rem 1.25rem 3rem;background:var(--page);color:var(--text);
font:15px/1.5 system-ui,-apple-system,"Segoe UI",Roboto,"Liberation Sans",sans-serif;overflow-wrap:anywhere}
a{color:var(--link)}
:focus-visible{outline:2px solid var(--link);outline-offset:2px;border-radius:4px}
code,pre{font:.87em/1.5 var(--mono)}
code{background:var(--code);padding:.1em .35em;border-radius:4px}
pre,blockquote{margin:.4rem 0;padding:.6rem .8rem;white-space:pre-wrap;border-radius:6px;background:var(--page)}
blockquote{border-left:3px solid var(--line);border-radius:0 6px 6px 0}
p,ul{margin:.4rem 0}ul{padding-left:1.2rem}li+li{margin-top:.2rem}
small,.muted,.cut,footer{color:var(--muted)}
.cut{font-size:.9em;font-style:italic}.cut code{font-style:normal}.file .cut{margin:.5rem .75rem}
h1{font-size:1.35rem;line-height:1.35;margin:.35rem 0 .5rem;font-weight:500}
h2{font-size:1.1rem;margin:0 0 .7rem}
h3{font-size:1em;margin:1rem 0 .3rem}h2+h3{margin-top:0}
h4{font-size:.78rem;letter-spacing:.04em;text-transform:uppercase;color:var(--muted);margin:1rem 0 .3rem}
header,section{background:var(--card);border:1px solid var(--line);border-radius:10px;padding:1.2rem 1.4rem;margin-bottom:1rem}
header{border-top:5px solid var(--bad);--tone:var(--bad)}
header.done{border-top-color:var(--passed);--tone:var(--good)}
header.partly{border-top-color:var(--warn-line);--tone:var(--warn)}
h1{margin-top:0}h1 strong{display:block;font-size:2rem;line-height:1.2;margin-bottom:.3rem;color:var(--tone)}
.merge{font-size:1.05rem}
.facts{display:flex;flex-wrap:wrap;gap:.4rem;list-style:none;padding:0;margin:.9rem 0 0}
.facts li{margin:0;padding:.15rem .65rem;border:1px solid var(--line);border-radius:1rem;font-size:.9rem}
nav{display:flex;flex-wrap:wrap;gap:.3rem 1.2rem;margin:0 1.4rem 1rem}
#look{background:var(--warn-soft);border-color:var(--warn-line)}#look h2{color:var(--warn)}
table{width:100%;border-collapse:collapse;margin:.4rem 0}
th{text-align:left;font-size:.8rem;color:var(--muted);white-space:nowrap}
th,td{padding:.4rem .9rem .4rem 0;border-bottom:1px solid var(--line);vertical-align:baseline}
tr:last-child td{border-bottom:0}
.stories td:is(:first-child,:nth-child(n+4)),.tests td+td{overflow-wrap:normal}
.stories td:first-child{font-weight:600;min-width:4rem}.tests td+td,.tests th+th{width:8.5rem}
td small{margin-left:.3rem}
.pill{display:inline-block;padding:0 .55em;border-radius:1em;font-size:.85em;font-weight:600;white-space:nowrap;background:var(--code)}
.pill.good{color:var(--good);background:var(--good-soft)}.pill.bad{color:var(--bad);background:var(--bad-soft)}
.pill.warn{color:var(--warn);background:var(--warn-soft)}
.charts{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(20rem,100%),1fr));gap:.5rem 2rem;margin-bottom:.8rem}
figure{margin:0;padding:0 .6rem 0 3rem}figcaption{font-weight:600;margin-left:-3rem}
svg{width:100%;overflow:visible;display:block}svg line{stroke:var(--line)}
svg text{fill:var(--muted);font-size:12px;text-anchor:middle}svg .y{text-anchor:end}svg .best{fill:var(--text);font-weight:600}
rect{fill:var(--fill)}rect.column{fill:var(--text);opacity:0}rect.column:hover{opacity:.15}
.unseen{position:absolute;clip-path:inset(50%);width:1px;height:1px;overflow:hidden}
rect.passed,.key.passed{--fill:var(--passed)}rect.failed,.key.failed{--fill:var(--failed)}
rect.skipped,.key.skipped{--fill:var(--skipped)}rect.cost{--fill:var(--cost)}
.key{font-weight:400;font-size:.85rem;color:var(--muted);margin-left:.8rem}
.key::before{content:"";display:inline-block;width:.7em;height:.7em;margin-right:.3em;border-radius:2px;background:var(--fill)}
.tries{padding-left:3.6rem}.tries figcaption{margin-left:-3.6rem}.tries .key{white-space:nowrap}
circle.kept{fill:var(--passed)}circle.lost{fill:var(--card);stroke:var(--muted);stroke-width:1.5}
svg .so-far{stroke:var(--passed);stroke-width:2}svg .target{stroke:var(--cost);stroke-width:2;stroke-dasharray:6 4}
svg .unmeasured{fill:var(--bad);font-size:16px}.key.kept{--fill:var(--passed)}.key.kept::before,.key.lost::before{border-radius:50%}
.key.lost::before{border:1.5px solid var(--muted)}.key.unmeasured::before{content:"×";color:var(--bad)}
.key.target::before{width:1.2em;height:.3em;border-top:2px dashed var(--cost);border-radius:0}
summary{cursor:pointer}.more>summary{color:var(--link);padding:.3rem 0}
.file,.iteration,.probe{border:1px solid var(--line);border-radius:7px;margin:.4rem 0}
:is(.file,.iteration,.probe)>summary,.bare{display:flex;align-items:baseline;gap:.6rem;padding:.45rem .75rem}
:is(.file,.iteration,.probe)>summary::-webkit-details-marker{display:none}
:is(.file,.iteration,.probe)>summary::before{content:"";flex:none;width:.4em;height:.4em;margin-bottom:.1em;
border:solid var(--muted);border-width:0 2px 2px 0;rotate:-45deg}
:is(.file,.iteration,.probe)[open]>summary::before{rotate:45deg}
:is(.file,.iteration,.probe)[open]>summary{border-bottom:1px solid var(--line)}
:is(.file summary,.bare) code{background:none;padding:0}.file.bare{padding-left:1.75rem}
.story{margin-top:.7rem}#unproven{border-color:var(--warn-line)}#unproven h2{color:var(--warn)}
.counts,.figures{margin-left:auto;font-size:.87em;white-space:nowrap}.figures{color:var(--muted)}
.plus{color:var(--good)}.minus{color:var(--bad)}
.iteration{border-left-width:4px}.iteration.passed{border-left-color:var(--passed)}
.iteration.failed{border-left-color:var(--warn-line)}.iteration.refused{border-left-color:var(--failed)}
.iteration h3{display:flex;gap:.6rem;margin:0;font-weight:400}.n{flex:none;min-width:1.2em;font-weight:700}
.iteration>div{padding:.2rem .9rem .7rem;scroll-margin-top:4rem}
.requirements td:first-child{width:7rem}.requirements td b{overflow-wrap:normal}
.requirements td:last-child{width:32%;color:var(--muted)}.caveat{color:var(--warn)}
.probe>div{padding:.2rem .75rem .4rem;scroll-margin-top:4rem}.probe summary code{background:none;padding:0}
.sides{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(18rem,100%),1fr));gap:0 1rem}
.diff{font:12.5px/1.55 var(--mono);tab-size:4}
.diff>div{display:flex}.diff span{white-space:pre-wrap;min-width:0}
.diff i{flex:none;width:calc(var(--digits)*1ch + 1em);padding-right:.4em;white-space:nowrap;text-align:right;font-style:normal;color:var(--muted);user-select:none}
.diff b{flex:none;width:1.5em;text-align:center;font-weight:400;user-select:none}
.diff .ins{background:var(--good-soft);--mark:var(--good-mark)}.diff .del{background:var(--bad-soft);--mark:var(--bad-mark)}
.diff .info{background:var(--code);color:var(--muted);padding:.1em .75rem}
.diff mark{color:inherit;border-radius:2px;background:var(--mark)}
.diff em{display:inline-block;margin:0 .4em;padding:0 .5em;border:1px dashed var(--muted);border-radius:1em;white-space:nowrap;font-family:system-ui,sans-serif}
.next{list-style:none;padding:0}.next li{margin:.6rem 0}
.next code{display:block;width:fit-content;margin-top:.1rem;padding:.3rem .6rem;user-select:all}
footer{text-align:center;font-size:.85rem}
@media screen and (max-width:40rem){
body{padding:.6rem .5rem 2rem}header,section{padding:.9rem .8rem}nav{margin-inline:.8rem}h1{font-size:1.1rem}
thead{position:absolute;clip-path:inset(50%);width:1px;overflow:hidden}
tr{display:flex;flex-wrap:wrap;gap:.1rem .8rem;padding:.5rem 0;border-top:1px solid var(--line)}
td,.tests td+td{display:block;padding:0;border:0;width:auto}td:empty{display:none}
.tests td:first-child,.stories td:nth-child(3){width:100%}.stories td:first-child{min-width:0}
:is(.tests td+td,.stories td:nth-child(n+4))::before{content:attr(data-label) ": ";color:var(--muted)}
.requirements td:first-child{width:auto}.requirements td:nth-last-child(-n+2){width:100%}
.iteration>summary{flex-wrap:wrap}.iteration h3{flex:1 0 85%}.figures{margin-left:2.8rem;white-space:normal}.figures:empty{display:none}
.iteration>div{padding-inline:.5rem;scroll-margin-top:7rem}.diff :not(.del)>i:first-child,.diff .del>i+i{display:none}}
@media print{:root{color-scheme:light}
body{max-width:none;padding:0;background:#fff;font-size:10pt;print-color-adjust:exact}nav,.jumps{display:none}
section{border-width:1px 0 0;border-radius:0;padding-inline:0}#look{padding-inline:1rem}
h2,h3,h4,summary{break-after:avoid}tr,figure,li{break-inside:avoid}
:is(.iteration,.probe,:is(#requirements,#work,#iterations) .more)::details-content{content-visibility:visible}.iteration:not([open]) .diff{display:none}}
`;
