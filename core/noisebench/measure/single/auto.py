"""The default single-image estimate."""

import numpy as np

from noisebench.errors import MeasurementError
from noisebench.measure.single.blocks import split
from noisebench.measure.single.fit import Points, Scale, fit_line, fit_smooth, line_holds
from noisebench.measure.single.floor import measure_floor
from noisebench.measure.single.whiteness import is_white
from noisebench.model.curve import Curve
from noisebench.model.noise import ChannelNoise, Point

INFO={}
def measure(planes, names, black, white, step):
    channels = [split(plane, 1, white) for plane in planes]
    stepped = len(planes) != 4 and not is_white(channels, step)
    if stepped:
        channels = [split(plane, 3, white) for plane in planes]
    INFO['stepped']=stepped
    out=[]; allp=[]
    for blocks in channels:
        if not blocks.usable.any():
            raise MeasurementError("The image has too little flat area. Use another.")
        scale = Scale.over(blocks.level[blocks.usable], 16 * np.sqrt(np.median(blocks.noise_power[blocks.usable])))
        points = measure_floor(blocks, scale, (0 if step else -np.inf, white), stepped=stepped)
        if points is None:
            raise MeasurementError("The image has too little flat area. Use another.")
        allp.append((points, scale))
    lines=[fit_line(p, black) for p,_ in allp]
    if len(planes)>1 and not stepped:
        pooled=fit_line(Points(*(np.concatenate([getattr(p,k) for p,_ in allp]) for k in ("level","variance","error"))), black)
        chi=lambda l,p: np.minimum(((l(p.level)-p.variance)/p.error)**2,16).sum()
        d=sum(chi(pooled,p)-chi(l,p) for l,(p,_) in zip(lines,allp))
        INFO['d']=d
        if d<20: lines=[pooled]*len(planes)
    for name,line,(points,scale) in zip(names,lines,allp):
        smooth = fit_smooth(points, scale)
        curve = None if line_holds(line, smooth, points) else Curve(levels=tuple(smooth.level), variances=tuple(smooth.variance), errors=tuple(smooth.relative_error))
        out.append(ChannelNoise(name=name, slope=line.slope, intercept=line.intercept, slope_error=line.covariance[0,0]**.5, intercept_error=line.covariance[1,1]**.5, error_covariance=line.covariance[0,1], floor=max(step**2/12, .05*smooth.variance.min()), measured=(points.level.min(), points.level.max()), curve=curve,
          points=tuple(Point(level=a,variance=b,error=c) for a,b,c in zip(points.level,points.variance,points.error))))
        INFO['pat']=line.pattern**.5
    return tuple(out)
