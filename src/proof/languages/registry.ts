import { bats } from "./bats.ts";
import { csharp } from "./csharp.ts";
import { elixir } from "./elixir.ts";
import { go } from "./go.ts";
import { java } from "./java.ts";
import { javascript } from "./javascript.ts";
import { kotlin } from "./kotlin.ts";
import type { Language } from "./language.ts";
import { php } from "./php.ts";
import { python } from "./python.ts";
import { ruby } from "./ruby.ts";
import { rust } from "./rust.ts";
import { swift } from "./swift.ts";

const LANGUAGES = [javascript, python, go, rust, java, kotlin, csharp, ruby, php, swift, elixir, bats];

export const findLanguage = (path: string): Language | undefined => LANGUAGES.find(({ files }) => files.test(path));
