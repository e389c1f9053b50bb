/** Plotly with only the kinds of trace that the pages draw. Its core brings `scatter`. */

import Plotly from "plotly.js/lib/core";
import heatmap from "plotly.js/lib/heatmap";

Plotly.register([heatmap]);

export default Plotly;
