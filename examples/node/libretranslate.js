// node libretranslate.js HOST:PORT SOURCE TARGET TEXT

import { Translate } from "translate";

const [address, from, to, text] = process.argv.slice(2);
const url = `http://${address}/translate`;
const translate = Translate({ engine: "libre", url, key: process.env.TILMACH_API_KEY });

console.log(await translate(text, { from, to }));
