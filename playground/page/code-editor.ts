import { indentWithTab } from '@codemirror/commands';
import { javascript } from '@codemirror/lang-javascript';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { lintGutter, setDiagnostics } from '@codemirror/lint';
import { EditorState, Prec, type Extension } from '@codemirror/state';
import { EditorView, keymap } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { basicSetup } from 'codemirror';
import type { Failure } from '../messages.js';

// The colours are the style sheet's, which has a light and a dark form of each.
const colours = HighlightStyle.define([
  { tag: tags.keyword, color: 'var(--keyword)' },
  { tag: [tags.number, tags.bool, tags.string], color: 'var(--literal)' },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName)], color: 'var(--accent)' },
  { tag: tags.comment, color: 'var(--muted)' },
]);
const theme = EditorView.theme({
  '&': { height: '100%' },
  '.cm-scroller': { font: 'var(--code)' },
  '.cm-gutters, .cm-tooltip, .cm-panels': { background: 'var(--well)', color: 'var(--muted)', border: 'none' },
  '.cm-activeLine, .cm-activeLineGutter': { background: '#8881' },
  '.cm-cursor': { borderColor: 'CanvasText' },
  '.cm-selectionBackground': { background: '#58f4 !important' },
});

/** CodeMirror, set up for kernel code. */
export class CodeEditor {
  readonly #view: EditorView;
  readonly #extensions: Extension;

  constructor(host: HTMLElement, changed: () => void, run: () => void) {
    this.#extensions = [
      basicSetup,
      javascript(),
      lintGutter(),
      EditorView.lineWrapping,
      theme,
      syntaxHighlighting(colours),
      Prec.high(keymap.of([indentWithTab, { key: 'Mod-Enter', run: () => (run(), true) }])),
      EditorView.contentAttributes.of({ 'aria-label': 'Kernel code' }),
      EditorView.updateListener.of(({ docChanged }) => docChanged && changed()),
    ];
    // In a shadow root CodeMirror adopts its styles, so the page's policy need not allow inline style sheets.
    const root = host.attachShadow({ mode: 'open' });
    this.#view = new EditorView({ root, parent: root });
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  /** Shows other code, with a history of its own. */
  open(doc: string): void {
    this.#view.setState(EditorState.create({ doc, extensions: this.#extensions }));
  }

  /** Replaces the code, as an edit that can be undone. */
  replace(insert: string): void {
    this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert } });
    this.#view.focus();
  }

  /** Marks the place of a failure, or removes the mark. */
  mark({ message, line, column = 1 }: Failure = { message: '' }): void {
    const { state } = this.#view;
    const rows = line && line <= state.doc.lines ? [state.doc.line(line)] : [];
    const marks = rows.map((row) => {
      const from = Math.min(row.from + column - 1, row.to);
      const to = state.wordAt(from)?.to ?? Math.min(from + 1, row.to);
      return { from, to, severity: 'error', message: message.split('\n')[0]! } as const;
    });
    this.#view.dispatch(setDiagnostics(state, marks));
  }
}
